// Plotly's charts. A notebook may be a stranger's, so each chart is drawn in a sandboxed frame,
// which can neither reach this page nor load anything. One more frame draws pictures for paper.

addEventListener("DOMContentLoaded", () => {
  if (window.chartsDrawn) return; // a page of several chapters runs this script for each
  const OFFLINE = "default-src 'unsafe-inline' 'unsafe-eval' data: blob:";
  const PAPER_WIDTH = 800;
  const USUAL_HEIGHT = 450;

  /** All that runs in a frame. It gets Plotly as text, since it can load no file. */
  function inFrame() {
    const merged = (base, extra) => {
      const both = { ...base };
      for (const [key, value] of Object.entries(extra)) both[key] = value?.constructor === Object ? merged(both[key], value) : value;
      return both;
    };

    /** Only the template changes, so whatever the author set stays. */
    function layoutFor({ layout, keepsColours }, dark) {
      let look = { margin: { l: 60, r: 30, t: layout.title ? 70 : 40, b: 60 } };
      if (innerWidth < 480) {
        const legend = { orientation: "h", yref: "container", y: 0, yanchor: "bottom", x: 0 };
        const title = { font: { size: 14 }, x: 0.02 };
        look = { margin: { ...look.margin, l: 40, r: 10 }, legend, title, coloraxis: { colorbar: { thickness: 12 } } };
      }
      look.scene = { camera: { eye: { x: 1.6, y: 1.6, z: 1.2 } } }; // from nearer, the axes are cut off
      if (dark && !keepsColours) {
        const { ink, grid, paper, wash } = dark;
        const axis = { gridcolor: grid, linecolor: grid, zerolinecolor: grid, tickcolor: ink, backgroundcolor: wash };
        look = merged(look, {
          font: { color: ink },
          paper_bgcolor: paper,
          plot_bgcolor: wash,
          xaxis: axis,
          yaxis: axis,
          scene: { xaxis: axis, yaxis: axis, zaxis: axis },
          polar: { bgcolor: wash, angularaxis: axis, radialaxis: axis },
          ternary: { bgcolor: wash, aaxis: axis, baxis: axis, caxis: axis },
          geo: { bgcolor: paper, landcolor: grid, lakecolor: paper },
          shapedefaults: { line: { color: ink } },
          annotationdefaults: { arrowcolor: ink },
          updatemenudefaults: { bgcolor: "#fff", font: { color: "#23262d" } },
        });
      }
      return merged(layout, { template: { layout: look } });
    }

    async function draw(chart, dark) {
      const box = document.querySelector("div");
      const config = { ...chart.config, responsive: true, displaylogo: false, showSendToCloud: false };
      const layout = { ...layoutFor(chart, dark), width: undefined, height: undefined, autosize: true };
      await Plotly.newPlot(box, { data: chart.data, layout, frames: chart.frames, config });
    }

    function picture(chart, width, height) {
      // The same traces without WebGL, which prints as pixels.
      const data = chart.data.map((trace) => ({ ...trace, type: trace.type?.replace(/^(scatter|scatterpolar)gl$/, "$1") }));
      const needsWebGL = data.some(({ type }) => /3d|surface|cone|volume|streamtube|splom|parcoords/.test(type));
      if (needsWebGL && !document.createElement("canvas").getContext("webgl")) throw new Error("No WebGL");
      return Plotly.toImage({ data, layout: layoutFor(chart) }, { format: "svg", width, height });
    }

    addEventListener("message", async ({ source, data: { script, task, values }, ports: [reply] }) => {
      if (source !== parent) return;
      try {
        if (script) (0, eval)(script);
        reply.postMessage({ result: await { draw, picture }[task](...values) });
      } catch (error) {
        reply.postMessage({ error: String(error) });
      }
    });
  }

  /** Puts a frame into `parent`, and gives a function that has it do a task. */
  function openFrame(parent, script, mayUseWeb) {
    const frame = document.createElement("iframe");
    const policy = mayUseWeb ? "" : `<meta http-equiv="Content-Security-Policy" content="${OFFLINE}">`;
    frame.sandbox = "allow-scripts allow-downloads";
    frame.title = parent.ariaLabel ?? "";
    frame.srcdoc = `<!doctype html>${policy}<body style="margin: 0; overflow: hidden"><div style="height: 100vh"></div><script>(${inFrame})()</script>`;
    const loaded = new Promise((resolve) => frame.addEventListener("load", resolve));
    parent.prepend(frame);
    let unsent = window.plotlyScripts[script];
    return async (task, ...values) => {
      await loaded;
      const { port1, port2 } = new MessageChannel();
      frame.contentWindow.postMessage({ script: unsent, task, values }, "*", [port2]);
      unsent = "";
      const { data } = await new Promise((resolve) => (port1.onmessage = resolve));
      if (data.error) throw new Error(data.error);
      return data.result;
    };
  }

  /** Plotly once took a title as bare text, and old notebooks still hold that. */
  function chartIn(box) {
    const titled = (key, value) => (key === "title" && typeof value === "string" ? { text: value } : value);
    const chart = JSON.parse(box.dataset.chart);
    return { ...chart, data: chart.data ?? [], layout: JSON.parse(JSON.stringify(chart.layout ?? {}), titled) };
  }

  function darkColours() {
    const style = getComputedStyle(document.documentElement);
    const colours = ["ink", "grid", "paper", "wash"].map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
    return style.colorScheme === "dark" ? Object.fromEntries(colours) : null;
  }

  function failure(box, className) {
    box.append(Object.assign(document.createElement("p"), { className, textContent: box.dataset.failure }));
  }

  const live = new Map(); // for each chart that has a frame, a function that draws it

  function show(box, mayUseWeb) {
    box.querySelector("iframe")?.remove();
    const chart = chartIn(box);
    const ask = openFrame(box, chart.script, mayUseWeb);
    live.set(box, () => ask("draw", chart, darkColours()).catch(() => failure(box, "notice")));
    live.get(box)();
  }

  async function drawForPaper(boxes) {
    const studio = Object.assign(document.createElement("div"), { className: "plotly-studio", inert: true });
    document.body.append(studio);
    const frames = {};
    for (const box of boxes) {
      const chart = chartIn(box);
      const { width = PAPER_WIDTH, height = USUAL_HEIGHT } = chart.layout;
      frames[chart.script] ??= openFrame(studio, chart.script);
      try {
        const src = await frames[chart.script]("picture", chart, width, height);
        if (!src.startsWith("data:image/")) throw new Error("No picture");
        const image = Object.assign(new Image(), { src, alt: box.ariaLabel });
        await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
        box.append(image);
      } catch {
        failure(box, "notice unprinted");
      }
    }
    studio.remove();
  }

  const boxes = [...document.querySelectorAll(".plotly")];
  const isForPaper = document.querySelector("main.for-paper");
  if (!isForPaper) {
    const whenNear = new IntersectionObserver(
      (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && !live.has(target) && show(target)),
      { rootMargin: "100%" },
    );
    for (const box of boxes) {
      const { width, height = USUAL_HEIGHT } = chartIn(box).layout;
      box.style.setProperty("--height", `${height}px`);
      if (width) box.style.setProperty("--width", `${width}px`);
      whenNear.observe(box);
      box.parentElement.querySelector(".load-from-web")?.addEventListener("click", ({ target }) => {
        show(box, true);
        target.remove();
      });
    }
    const redraw = () => live.forEach((draw) => draw());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    new MutationObserver(redraw).observe(document.documentElement, { attributeFilter: ["data-scheme"] });
  }
  // `fitbook pdf` waits for this. On a screen, the charts in view go first.
  window.chartsDrawn = new Promise((resolve) => setTimeout(resolve, isForPaper ? 0 : 2000)).then(() => drawForPaper(boxes));
});
