<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">
<url><loc>{{ site.base_url }}</loc></url>
{% for slug in site.pages | map(attribute="slug") | list + site.extra_pages %}
{% for language in site.languages %}
<url>
<loc>{{ site.base_url }}{{ language.code }}/{{ slug }}.html</loc>
{% for other in site.languages %}
<xhtml:link rel="alternate" hreflang="{{ other.code }}" href="{{ site.base_url }}{{ other.code }}/{{ slug }}.html"/>
{% endfor %}
</url>
{% endfor %}
{% endfor %}
</urlset>
