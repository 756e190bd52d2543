#!/usr/bin/env python3
"""Check that modules import only from those before them, and that the core knows no I/O framework."""

import re
import sys
from pathlib import Path

CORE = ["json", "act", "domain", "understand", "belief", "policy", "learn", "task", "dialogue", "assemble"]
CORE += ["authoring", "simulate", "corpus", "reproduce"]
LAYERS = [*CORE, "store", "service", "api", "cli"]


def faults(source: Path) -> list[str]:
    found = []
    for position, layer in enumerate(LAYERS):
        forbidden = {later: rf"\bcrate::(\{{[^;]*)?\b{later}\b" for later in LAYERS[position + 1 :]}
        forbidden |= {name: rf"\b{name}::" for name in ("tokio", "axum", "sqlx") if layer in CORE}
        for path in sorted([*source.glob(f"{layer}.rs"), *(source / layer).rglob("*.rs")]):
            # Tests may use whatever makes them plain.
            code = "" if "tests" in (path.stem, path.parent.name) else path.read_text().split("#[cfg(test)]\nmod tests {")[0]
            found += [f"{path}: uses {name}" for name, pattern in forbidden.items() if re.search(pattern, code)]
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or 0)
