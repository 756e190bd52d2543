"""Sign requests with Twilio's own library, and read TwiML with a strict XML parser."""

import json
import sys
from xml.etree import ElementTree

from twilio.request_validator import RequestValidator  # type: ignore[import-untyped]


def verb(element: ElementTree.Element) -> dict[str, object]:
    return {"verb": element.tag, "text": element.text, "inside": [verb(child) for child in element], **element.attrib}


def main() -> None:
    validator = RequestValidator(sys.argv[1])
    for line in sys.stdin:
        request = json.loads(line)
        if "twiml" in request:
            answer = verb(ElementTree.fromstring(request["twiml"]))["inside"]
        else:
            answer = validator.compute_signature(request["url"], request["fields"])
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
