"""An invented patient who rings to book, answers truthfully, and words things in many ways."""

import datetime
import random
from collections import Counter
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

VOICES = ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"]
GIVEN = "Oliver Amelia Mohammed Chloe Harry Sophie Daniel Aisha Ewan Niamh Peter Margaret Wei Fatima Luca Rachel Sean Anita Graham Zoe"
FAMILY = "Smith Patel Hughes Kowalski Murphy Campbell Chen Adeyemi Thompson Rossi Baxter Khan Lloyd Fraser Doyle Whitaker Singh Novak"
AREAS = ["CB", "LS", "M", "NW", "BS", "G", "EH", "OX", "SE", "NG"]
LAST_LETTERS = "ABDEFGHJLNPQRSTUWXYZ"
LETTER_WORDS = (
    "Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel India Juliet Kilo Lima Mike November Oscar Papa Quebec Romeo Sierra Tango "
    "Uniform Victor Whiskey X-ray Yankee Zulu"
)
DIGITS = "oh one two three four five six seven eight nine"
REASONS = {
    "check-up": ["a check-up", "just a routine check-up"],
    "blood test": ["a blood test"],
    "vaccination": ["a vaccination", "my flu jab"],
    "consultation": ["a consultation"],
}
TIMES = {
    "09:00": ["nine o'clock", "nine in the morning", "nine"],
    "11:30": ["half past eleven", "eleven thirty"],
    "14:00": ["two o'clock", "two in the afternoon"],
}
OPENINGS = [
    "I'd like to book an appointment, please.",
    "Hello, I need to make an appointment for {reason}.",
    "Hi there, could I book {reason} for {date}?",
    "Good morning, this is {name}. I'd like to book an appointment.",
    "Yeah, hi, um, I was wondering if I could get an appointment, it's for {reason}.",
    "Hello, my name is {name}, and I need to come in for {reason}.",
]
FRAMES = {
    "name": ["{}.", "It's {}.", "My name is {}."],
    "born": ["{}.", "It's {}.", "I was born on {}."],
    "postcode": ["{}.", "It's {}.", "My postcode is {}."],
    "reason": ["{}.", "It's for {}.", "{}, please."],
    "date": ["{}.", "{}, please.", "Could you do {}?", "Um, {} would be good."],
    "time": ["{}.", "{}, please.", "I'll take {}.", "{} would be great."],
    "phone": ["{}.", "It's {}.", "My number is {}."],
}
YES = ["Yes.", "Yes, that's right.", "That's correct.", "Yes please."]
NO_MORE = ["No, that's all, thank you.", "No thanks. Goodbye."]


@dataclass(frozen=True)
class Voice:
    name: str
    slowness: float
    # Sets one attempt at a sentence apart from the next.
    take: str


@dataclass(frozen=True)
class Patient:
    key: str
    name: str
    born: datetime.date
    postcode: str


def invent_patients(dice: random.Random, count: int) -> list[Patient]:
    def patient(number: int) -> Patient:
        name = f"{dice.choice(GIVEN.split())} {dice.choice(FAMILY.split())}"
        born = datetime.date(1940, 1, 1) + datetime.timedelta(dice.randrange(65 * 365))
        postcode = f"{dice.choice(AREAS)}{dice.randint(1, 19)} {dice.randint(1, 9)}{''.join(dice.choices(LAST_LETTERS, k=2))}"
        return Patient(f"P{number}", name, born, postcode)

    return [patient(number) for number in range(1, count + 1)]


def ordinal(day: int) -> str:
    return f"{day}{'th' if 11 <= day <= 13 else {1: 'st', 2: 'nd', 3: 'rd'}.get(day % 10, 'th')}"


def characters(code: str, has_words: bool = False) -> str:
    """The commas make Piper say each one by its name."""

    def spoken(character: str) -> str:
        if character.isdigit():
            return DIGITS.split()[int(character)]
        letter = "ay" if character == "A" else character
        return f"{letter} for {LETTER_WORDS.split()[ord(character) - ord('A')]}" if has_words else letter

    return ", ".join(spoken(character) for character in code.upper() if character.isalnum())


class Caller:
    def __init__(self, patient: Patient, seed: str) -> None:
        self.patient = patient
        self.seed = seed
        dice = random.Random(seed)
        self.today = datetime.datetime.now(ZoneInfo("Europe/London")).date()
        # The clinic is closed at weekends, and the next Friday is full.
        days = [self.today + datetime.timedelta(ahead) for ahead in range(1, 22)]
        self.day = dice.choice([day for day in days if day.weekday() < 4])
        self.goal = {
            "reason": dice.choice(list(REASONS)),
            "date": self.day.isoformat(),
            "time": dice.choice(list(TIMES)),
            "phone": f"07700900{dice.randrange(1000):03}",
        }
        self.speaker = (dice.choice(VOICES), round(dice.uniform(0.9, 1.2), 2))
        self.tries: Counter[str] = Counter()
        self.turn_to("")

    def turn_to(self, subject: str) -> None:
        """What is said of a subject depends on no other turn, so that a change in the bot changes little else."""
        self.tries[subject] += 1
        take = f"{self.seed}/{subject}/{self.tries[subject]}"
        self.dice = random.Random(take)
        self.voice = Voice(*self.speaker, take)

    def is_booked_by(self, form: dict[str, Any]) -> bool:
        return bool(form["slots"] == self.goal and form["needs"]["patient"]["id"] == self.patient.key)

    def words_for(self, slot: str, prompt: str = "") -> str:
        born, day = self.patient.born, self.day
        match slot:
            case "name" if "spell" in prompt:
                return ". ".join(characters(part) for part in self.patient.name.split())
            case "name":
                return self.patient.name
            case "postcode":
                return characters(self.patient.postcode, "word for each" in prompt)
            case "phone":
                number = self.goal["phone"]
                digits = ", ".join(characters(part).replace(",", "") for part in (number[:5], number[5:8], number[8:]))
                ways = [digits, digits.replace("oh", "zero"), digits.replace("oh oh", "double oh")]
            case "born":
                year = f"{born.year // 100} {born.year % 100}" if born.year < 2000 else born.year
                ways = [f"the {ordinal(born.day)} of {born:%B}, {year}", f"{born:%B} {ordinal(born.day)}, {year}"]
            case "date":
                ways = [f"the {ordinal(day.day)} of {day:%B}", f"{day:%A} the {ordinal(day.day)}"]
                ways += [f"{day:%A}"] * 2 * ((day - self.today).days < 7)
            case "reason":
                ways = REASONS[self.goal["reason"]]
            case _:
                ways = TIMES[self.goal["time"]]
        return self.dice.choice(ways)

    def give(self, slot: str, prompt: str = "") -> str:
        self.turn_to(slot)
        return self.dice.choice(FRAMES[slot]).format(self.words_for(slot, prompt))

    def answer(self, reply: dict[str, Any]) -> str:
        kind, items = reply["act"]["type"], reply["act"].get("items", [])
        wrong = [item["slot"] for item in items if item.get("value", "") not in ("", self.goal.get(item["slot"]))]
        if reply["task"] not in ("book", "patient", None):
            self.turn_to("task")
            return "No, I want to book a new appointment."
        if kind in ("confirm", "confreq") and wrong and wrong[0] in self.goal:
            return f"No. {self.give(wrong[0])}"
        if kind in ("request", "confreq", "select") and items and items[-1]["slot"] in FRAMES:
            return self.give(items[-1]["slot"], reply["text"])
        self.turn_to(kind)
        if kind == "confirm":
            is_wanted = reply["task"] == "book" or [item.get("value") for item in items] == ["book"]
            return self.dice.choice(YES) if is_wanted else "No."
        if kind == "inform" or kind == "reqmore" and self.tries["confirm"]:
            return self.dice.choice(NO_MORE)
        return self.dice.choice(OPENINGS).format(**{slot: self.words_for(slot) for slot in ("name", "reason", "date")})
