#!/usr/bin/env python3
"""Check that modules import only from those before them, and that the core knows no I/O framework."""

import re
import sys
from pathlib import Path

CORE = ["act", "domain", "understand", "belief", "policy", "learn", "task", "dialogue", "assemble"]
CORE += ["authoring", "simulate", "corpus", "reproduce"]
LAYERS = [*CORE, "store", "service", "api", "cli"]


def faults(source: Path) -> list[str]:
    found = []
    for position, layer in enumerate(LAYERS):
        forbidden = [f"crate::{later}" for later in LAYERS[position + 1 :]]
        forbidden += ["tokio", "axum", "sqlx"] if layer in CORE else []
        for path in sorted((source / layer).rglob("*.rs")):
            # Tests may use whatever makes them plain.
            code = "" if path.name == "tests.rs" else path.read_text().split("#[cfg(test)]\nmod tests {")[0]
            found += [f"{path}: uses {name}" for name in forbidden if re.search(rf"\b{name}::", code)]
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(__file__).parent.parent / "src")) or 0)
