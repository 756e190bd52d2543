"""A sentence through a voice, a telephone line and a recogniser."""

import json
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import ctranslate2  # type: ignore[import-not-found]
import numpy as np
import onnxruntime  # type: ignore[import-not-found]
from audio_caller import Voice
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice, SynthesisConfig  # type: ignore[import-not-found]
from scipy import signal  # type: ignore[import-not-found, import-untyped, unused-ignore]
from transformers import WhisperProcessor  # type: ignore[import-not-found]

Sound = NDArray[np.float32]

LINE_RATE = 8_000
WHISPER_RATE = 16_000
PASSBAND = (300, 3_400)
SIGNAL_TO_NOISE = 10 ** (25 / 20)
MU = 255
BEAM = 5
TASK = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


@cache
def piper(name: str) -> Any:
    locale, speaker, quality = name.split("-")
    path = f"{locale[:2]}/{locale}/{speaker}/{quality}/{name}.onnx"
    model, config = (hf_hub_download("rhasspy/piper-voices", file) for file in (path, f"{path}.json"))
    options = onnxruntime.SessionOptions()
    # Idle threads spin, which starves the recogniser on a small machine.
    options.intra_op_num_threads = 1
    settings = PiperConfig.from_dict(json.loads(Path(config).read_text()))
    return PiperVoice(onnxruntime.InferenceSession(model, options), settings)


def speak(sentence: str, voice: Voice) -> Sound:
    chunks = list(piper(voice.name).synthesize(sentence, SynthesisConfig(length_scale=voice.slowness)))
    sound = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return np.asarray(signal.resample_poly(sound, LINE_RATE, chunks[0].sample_rate), np.float32)


def telephone(sound: Sound, dice: np.random.Generator) -> Sound:
    """The voice band, some noise, and 8 bits of mu-law."""
    sound = signal.sosfilt(signal.butter(4, PASSBAND, "bandpass", fs=LINE_RATE, output="sos"), sound)
    noisy = np.clip(sound + dice.normal(0, sound.std() / SIGNAL_TO_NOISE, len(sound)), -1, 1)
    coded = np.round(np.sign(noisy) * np.log1p(MU * np.abs(noisy)) / np.log1p(MU) * 127) / 127
    decoded = np.sign(coded) * np.expm1(np.abs(coded) * np.log1p(MU)) / MU
    return np.asarray(signal.resample_poly(decoded, WHISPER_RATE, LINE_RATE), np.float32)


class Line:
    """Piper never says a sentence the same way twice, so what was heard is kept, and a second run repeats the first."""

    def __init__(self, whisper: str, cache_folder: Path) -> None:
        self.folder = cache_folder / whisper
        if not (self.folder / "model").exists():
            ctranslate2.converters.TransformersConverter(whisper).convert(str(self.folder / "model"), quantization="int8")
        self.model = ctranslate2.models.Whisper(str(self.folder / "model"), intra_threads=1)
        self.processor = WhisperProcessor.from_pretrained(whisper)

    def carry(self, sentence: str, voice: Voice) -> list[dict[str, str | float]]:
        key = zlib.crc32(f"{voice}{sentence}".encode())
        kept = self.folder / f"{key}.json"
        if not kept.exists():
            kept.write_text(json.dumps(self.recognise(telephone(speak(sentence, voice), np.random.default_rng(key)))))
        return list(json.loads(kept.read_text()))

    def recognise(self, sound: Sound) -> list[dict[str, str | float]]:
        features = self.processor(sound, sampling_rate=WHISPER_RATE, return_tensors="np").input_features
        [heard] = self.model.generate(
            ctranslate2.StorageView.from_array(np.ascontiguousarray(features)),
            [self.processor.tokenizer.convert_tokens_to_ids(TASK)],
            beam_size=BEAM,
            num_hypotheses=BEAM,
            max_length=120,
            return_scores=True,
        )
        # Whisper's score is a mean over the tokens.
        return [
            {"text": self.processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False).strip(), "score": score * len(tokens)}
            for tokens, score in zip(heard.sequences_ids, heard.scores)
        ]
