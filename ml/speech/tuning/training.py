"""LoRA on Whisper's decoder (Hu et al. 2021, "Low-rank adaptation of large language models").

Brunello et al. (section 5) and Zweig et al. (section 2) train a recogniser on a centre's own calls.
They start from hours of full transcripts, and this from a few corrected lines, so:

- The encoder is left as it is. Each window goes through it once, and every pass reuses the states.
- Only corrected lines are taken as the truth. Over the other lines the model is held to what it
  predicted before, so that it neither drifts nor grows surer of its own mistakes.
- The result lies halfway between the trained weights and the untuned ones. That keeps what was
  learned, and disturbs less of the rest.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer
from peft import LoraConfig, get_peft_model
from torch.nn.functional import gelu
from transformers import AutoTokenizer, WhisperForConditionalGeneration

from ml.speech.audio import RATE, Samples
from ml.speech.recognition.prompt import prompt_for
from ml.speech.tuning.adapter import Origin, digest_of, untuned
from ml.speech.tuning.examples import Example

RANK = 8
LEARNING_RATE = 5e-4
_WINDOWS_A_STEP = 2
# Passes are as many as fit this number of windows, which bounds a run's time.
_WINDOWS_IN_ALL, _MOST_PASSES = 900, 6
# Words are timed, and so muted, by where the decoder attends in the sound. The queries and keys
# of that attention are left alone.
_TUNED = r".*decoder.*\.(self_attn\.[qv]_proj|out_proj|fc1|fc2)"
_LIKELIEST = 16
# Encoding a window at its own length, and adding states of silence, costs a fraction of 30 seconds.
_TAIL_SECONDS, _LEAST_SECONDS, _SILENT_STATES, _SILENT_LEVEL = 0.3, 4, 100, -0.6


@dataclass(frozen=True)
class _Encoded:
    states: torch.Tensor
    tokens: torch.Tensor
    # For each of the last positions, the tokens that may come next, and their chances.
    next_tokens: torch.Tensor
    chances: torch.Tensor


def passes_over(windows: int) -> int:
    return min(max(_WINDOWS_IN_ALL // windows, 1), _MOST_PASSES)


def tune(
    model: str,
    language: str,
    examples: Sequence[Example],
    adapter: Path,
    progress: Callable[[float], None] = lambda share: None,
) -> None:
    """Train an adapter for a model, and write it into the folder `adapter`."""
    whisper, source = untuned(model)
    origin = Origin(model, language, digest_of(whisper))
    whisper.to("cuda" if torch.cuda.is_available() else "cpu")
    encoder, encoded = _ExampleEncoder(whisper, source, language), []
    for at, example in enumerate(examples):
        # A first hearing has a prompt, and a second has none.
        encoded.append(encoder.encode(example, prompt_for(language, ()) if at % 3 < 2 else ""))
        progress(0.25 * len(encoded) / len(examples))
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        tuned = get_peft_model(
            whisper, LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=_TUNED)
        )
    _fit(whisper, encoded, lambda share: progress(0.25 + 0.75 * share))
    tuned.active_peft_config.lora_alpha = RANK  # Half the strength that it was trained at.
    tuned.save_pretrained(str(adapter), save_embedding_layers=False)
    (adapter / "README.md").unlink(missing_ok=True)  # An empty form for the hub.
    origin.save(adapter)


def _fit(
    whisper: WhisperForConditionalGeneration,
    encoded: Sequence[_Encoded],
    progress: Callable[[float], None],
) -> None:
    rng, count = random.Random(0), len(encoded)
    order = [each for _ in range(passes_over(count)) for each in rng.sample(encoded, count)]
    steps = [order[at : at + _WINDOWS_A_STEP] for at in range(0, len(order), _WINDOWS_A_STEP)]
    weights = [each for each in whisper.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(weights, LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for done, step in enumerate(steps, 1):
        positions = sum(len(each.chances) for each in step)
        for each in step:
            predicted = _log_chances(whisper, each.states, each.tokens, len(each.chances))
            loss = -(each.chances * predicted.gather(1, each.next_tokens)).sum() / positions
            loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        progress(done / len(steps))


def _log_chances(
    whisper: WhisperForConditionalGeneration, states: torch.Tensor, tokens: torch.Tensor, last: int
) -> torch.Tensor:
    """Of each token coming next, at the `last` positions."""
    decoded = whisper.get_decoder()(
        tokens[None], encoder_hidden_states=states[None].float(), use_cache=False
    )
    logits: torch.Tensor = whisper.proj_out(decoded.last_hidden_state[0, -last:])
    return logits.log_softmax(1)


class _ExampleEncoder:
    """Works out once, with the untuned model, all that the passes need of an example."""

    @torch.no_grad()
    def __init__(self, whisper: WhisperForConditionalGeneration, source: Path, language: str):
        self._whisper = whisper
        tokens = AutoTokenizer.from_pretrained(source).backend_tokenizer
        is_multilingual = whisper.config.vocab_size >= 51865
        self._tokenizer = Tokenizer(tokens, is_multilingual, "transcribe", language)
        bands = whisper.config.num_mel_bins
        self._mel = FeatureExtractor(bands)
        self._silence = self._through_encoder(np.full((bands, 3000), _SILENT_LEVEL, np.float32))

    @torch.no_grad()
    def encode(self, example: Example, prompt: str) -> _Encoded:
        tokenizer, device = self._tokenizer, self._whisper.device
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {prompt}")] if prompt else []
        # From the start token on, since the chance that nobody speaks is read there.
        said = [(token, False) for token in (*tokenizer.sot_sequence, tokenizer.no_timestamps)]
        for text, is_corrected in example.lines:
            said += [(token, is_corrected) for token in tokenizer.encode(f" {text}")]
        said.append((tokenizer.eot, example.lines[-1][1]))
        said = said[: self._whisper.config.max_target_positions - len(before)]
        written, is_truth = (torch.tensor(each, device=device) for each in zip(*said, strict=True))
        tokens = torch.cat([written.new_tensor(before), written[:-1]])
        written, is_truth = written[1:], is_truth[1:]

        states = self._states(example.samples)
        likeliest = _log_chances(self._whisper, states, tokens, len(written)).topk(_LIKELIEST)
        next_tokens, chances = likeliest.indices, likeliest.values.softmax(1)
        next_tokens[is_truth] = written[is_truth, None]
        return _Encoded(states, tokens, next_tokens, chances)

    def _states(self, samples: Samples) -> torch.Tensor:
        seconds = max(len(samples) / RATE + _TAIL_SECONDS, _LEAST_SECONDS)
        padding = round(seconds * RATE) - len(samples)
        states = self._through_encoder(self._mel(samples / np.float32(32768), padding=padding))
        silent = torch.linspace(len(states), len(self._silence) - 1, _SILENT_STATES).long()
        return torch.cat([states, self._silence[silent]]).half()

    def _through_encoder(self, spectrogram: np.ndarray) -> torch.Tensor:
        """Transformers' own `forward` takes nothing but 30 seconds."""
        encoder = self._whisper.get_encoder()
        sound = torch.tensor(spectrogram, device=self._whisper.device)[None]
        states = gelu(encoder.conv2(gelu(encoder.conv1(sound)))).transpose(1, 2)
        states = states + encoder.embed_positions.weight[: states.shape[1]]
        for layer in encoder.layers:
            states = layer(states, None)
        normalised: torch.Tensor = encoder.layer_norm(states)[0]
        return normalised
