// `fitbook serve` adds this to each page. It is never part of the published site.
{
  const POLL_MS = 100;
  const { state, version } = document.currentScript.dataset;
  const notice = Object.assign(document.createElement("pre"), { role: "alert", lang: "en" });
  notice.style = `position: fixed; inset: auto 0 0; z-index: 99; width: auto; max-height: 50vh; overflow: auto;
    margin: 0; padding: 1.2rem; font-size: 1rem; white-space: pre-wrap; color: #fff; background: #8c1d2a`;

  async function poll() {
    try {
      const now = await (await fetch(state)).json();
      if (now.version !== version) return location.reload();
      if (notice.textContent !== now.error) notice.textContent = now.error;
      if (!now.error) notice.remove();
      else if (!notice.isConnected) document.body.append(notice);
      setTimeout(poll, POLL_MS);
    } catch {
      setTimeout(poll, 10 * POLL_MS); // the server is stopped or restarting
    }
  }
  poll();
}
