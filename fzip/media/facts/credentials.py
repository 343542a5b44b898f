"""Content Credentials (C2PA), checked offline by the standard's own library."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from fzip.common.documents import read_text
from fzip.errors import ConfigError
from fzip.media.facts.generation import is_generated
from fzip.media.facts.model import Credentials, Declaration
from fzip.media.facts.tags import iso_date

# By FFmpeg's names: the formats that the standard has a place for.
CARRIERS = {"mov", "avi", "gif", "apng", "mjpeg", "jpegxl_pipe"}
CARRIERS |= {"jpeg_pipe", "png_pipe", "tiff_pipe", "webp_pipe"}
_OFFLINE = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False},
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
}
# The library's overall state is "Invalid" for a mere expired certificate, so single codes are read.
_BINDINGS = ["assertion.dataHash", "assertion.bmffHash", "assertion.boxesHash"]
_ALTERED = {f"{part}.mismatch" for part in (*_BINDINGS, "assertion.hashedURI", "claimSignature")}
_MARK, _MARK_BYTES = b"jumdc2pa", 2**22  # how a manifest starts, and how far from an end it is
_MAX_TRUST_BYTES = 2**24

Manifest = dict[str, Any]


def read_trust_list(path: str | None) -> str | None:
    """Its PEM text."""
    if path is None:
        return None
    import ssl

    text = read_text(Path(path), _MAX_TRUST_BYTES).encode("ascii", "ignore").decode()
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except (ssl.SSLError, ValueError) as error:
        raise ConfigError(f"the trust list {path} is not a file of PEM certificates") from error
    return text


def read_credentials(path: Path, trust: str | None) -> tuple[Credentials | None, list[Declaration]]:
    import c2pa

    # A list may hold the authorities that issue certificates, or the signers' own.
    anchors = {"trust": {"trust_anchors": trust, "allowed_list": trust}} if trust else {}
    with c2pa.Context.from_dict(_OFFLINE | anchors) as context, path.open("rb") as file:
        try:
            with c2pa.Reader(file, context=context) as reader:
                store = json.loads(reader.json())
        except c2pa.C2paError as error:
            if "remote" in str(error).lower():
                reason = "they are kept on a server, and fzip fetches nothing"
            elif _is_marked(path):
                reason = str(error)
            else:  # it has none, or the library cannot parse this file and there is no sign of any
                return None, []
            return Credentials(integrity="unreadable", failures=[reason]), []
    return _summary(store), list(_declarations(store))


def _is_marked(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_MARK_BYTES)
        file.seek(max(len(head), path.stat().st_size - _MARK_BYTES))
        return _MARK in head or _MARK in file.read(_MARK_BYTES)


def _summary(store: dict[str, Any]) -> Credentials:
    manifest = store["manifests"].get(store.get("active_manifest"), {})
    results = store.get("validation_results", {}).get("activeManifest", {})
    passed, failed = ({r["code"] for r in results.get(key, [])} for key in ("success", "failure"))
    signature = manifest.get("signature_info", {})
    names = dict.fromkeys(filter(None, map(signature.get, ("issuer", "common_name"))))
    tools = [_name(tool) for tool in manifest.get("claim_generator_info") or []]
    return Credentials(
        integrity=_integrity(passed, failed),
        trusted={"signingCredential.trusted", "claimSignature.validated"} <= passed
        and not any(code.startswith("signingCredential.") for code in failed),
        signer=", ".join(names) or None,
        signed=iso_date(signature.get("time") or ""),
        generator=", ".join(tools) or manifest.get("claim_generator"),
        claims=list(dict.fromkeys(map(_words, _actions(manifest)))),
        failures=sorted(failed),
    )


def _integrity(passed: set[str], failed: set[str]) -> Literal["intact", "altered", "unreadable"]:
    if failed & _ALTERED:
        return "altered"
    is_bound = any(f"{binding}.match" in passed for binding in _BINDINGS)
    return "intact" if is_bound and "claimSignature.validated" in passed else "unreadable"


def _declarations(store: dict[str, Any]) -> Iterator[Declaration]:
    """An editor's credentials carry those of what it opened, so a generator's may lie deeper."""
    for label, manifest in store["manifests"].items():
        own = label == store.get("active_manifest")
        source = "Content Credentials" + ("" if own else " of an ingredient")
        for action in _actions(manifest):
            if is_generated(str(action.get("digitalSourceType"))):
                yield Declaration(source=source, words=_words(action))


def _actions(manifest: Manifest) -> Iterator[dict[str, Any]]:
    for assertion in manifest.get("assertions", []):
        if assertion["label"].startswith("c2pa.actions") and isinstance(assertion["data"], dict):
            yield from assertion["data"].get("actions", [])


def _words(action: dict[str, Any]) -> str:
    agent, source = action.get("softwareAgent"), action.get("digitalSourceType")
    words = str(action.get("action")) + (f" by {_name(agent)}" if agent else "")
    return words + (f", {str(source).rpartition('/')[2]}" if source else "")


def _name(tool: object) -> str:
    if not isinstance(tool, dict):
        return str(tool)
    return " ".join(str(tool[key]) for key in ("name", "version") if tool.get(key))
