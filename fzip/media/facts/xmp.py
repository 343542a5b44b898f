"""The simple properties of an XMP packet."""

from xml.etree import ElementTree

_RESOURCE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}resource"
_DESCRIPTION = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}Description"


def xmp_tags(packet: str) -> dict[str, str]:
    """Only those of the file itself: deeper ones describe what went into it."""
    if "<!DOCTYPE" in packet:
        raise ValueError("XMP may not define entities")
    root = ElementTree.fromstring(packet[: packet.rfind(">") + 1].lstrip())  # it is padded
    tags: dict[str, str] = {}
    for description in root.findall(_DESCRIPTION) + root.findall(f"*/{_DESCRIPTION}"):
        elements = {e.tag: e.get(_RESOURCE) or "".join(e.itertext()) for e in description}
        for name, value in (description.attrib | elements).items():
            tags.setdefault(f"xmp:{name.rpartition('}')[2].lower()}", value.strip())
    return tags
