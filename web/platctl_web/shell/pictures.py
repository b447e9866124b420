"""The library's pictures on a page, whose security policy allows no styled SVG inline."""

from base64 import b64encode


def as_image(picture: tuple[str, str]) -> tuple[str, str]:
    """An SVG document with its caption, as the source of an <img> with that caption."""
    svg, caption = picture
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}", caption
