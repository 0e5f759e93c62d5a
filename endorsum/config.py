"""Every setting, with its type, its range and its value under `default`."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

CpuPrecision = Literal["fp32", "int8"]
BART = "facebook/bart-large-cnn"
SHIPPED = "shipped"  # the adapter in the package
FEWEST_WORDS, MOST_WORDS = 5, 300


@dataclass(frozen=True)
class Between:
    low: float
    high: float


Tokens = Annotated[int, Between(8, 100_000)]
BeamCount = Annotated[int, Between(1, 16)]
NgramSize = Annotated[int, Between(0, 16)]
Penalty = Annotated[float, Between(-10, 10)]
Share = Annotated[float, Between(0, 1)]
FewestTokens = Annotated[int, Between(0, 1024)]
MostTokens = Annotated[int, Between(4, 1024)]
Count = Annotated[int, Between(1, 10**9)]


@dataclass(frozen=True)
class InputSettings:
    columns: dict[Literal["text", "title", "time", "url", "id", "event_id"], str] = field(default_factory=dict)
    since: str | None = None
    until: str | None = None
    max_articles: Annotated[int, Between(1, 10_000)] | None = None


@dataclass(frozen=True)
class EventSettings:
    min_sources: Annotated[int, Between(1, 1000)] = 2
    quiet_nights: Annotated[int, Between(1, 1000)] = 7


@dataclass(frozen=True)
class DigestSettings:
    title: str = "Morning digest"
    articles: Literal["excerpts", "whole"] = "excerpts"


@dataclass(frozen=True)
class SynopsisSettings:
    model: str | None = BART
    precision: CpuPrecision = "int8"
    source_tokens: Tokens = 160
    min_tokens: FewestTokens = 36
    max_tokens: MostTokens = 64
    beams: BeamCount = 1
    no_repeat_ngram: NgramSize = 3
    length_penalty: Penalty = 2.0


@dataclass(frozen=True)
class AlignmentSettings:
    method: Literal["soft", "hard"] = "soft"
    model: str = "sentence-transformers/all-MiniLM-L6-v2"
    precision: CpuPrecision = "int8"
    layer: Annotated[int, Between(1, 1000)] | None = None
    context: Literal["sentence", "window"] = "sentence"
    delta: Annotated[float, Between(-1, 1)] = 0.6
    hard_delta: Share = 0.8
    baseline: Annotated[float, Between(0, 0.99)] = 0.0
    min_segment_tokens: Annotated[int, Between(1, 1000)] = 5


@dataclass(frozen=True)
class VoteSettings:
    pattern: Literal["reciprocal", "sequential"] = "reciprocal"
    own_article: bool = True
    max_endorsers: Annotated[int, Between(1, 1000)] = 20
    trust: dict[str, Annotated[float, Between(0, 100)]] = field(default_factory=dict)


@dataclass(frozen=True)
class PseudoDocumentSettings:
    tokens: Tokens = 448
    openings: Annotated[int, Between(0, 100)] = 3
    ranking: Literal["coverage", "votes"] = "coverage"
    repeat_share: Share | None = 0.75
    min_words_ratio: Annotated[float, Between(0, 10)] = 2.0


@dataclass(frozen=True)
class AbstractorSettings:
    model: str | None = SHIPPED
    precision: CpuPrecision = "int8"
    lambdas: tuple[Share, ...] = (0.8, 0.1, 0.1)
    min_tokens: FewestTokens | None = None
    max_tokens: MostTokens | None = None
    beams: BeamCount = 3
    no_repeat_ngram: NgramSize = 6
    length_penalty: Penalty = 2.0


@dataclass(frozen=True)
class CheckSettings:
    model: str | None = "FacebookAI/roberta-large-mnli"
    precision: CpuPrecision = "int8"


@dataclass(frozen=True)
class CompositionSettings:
    method: Literal["prose", "coverage", "opening"] = "prose"


@dataclass(frozen=True)
class TrainingSettings:
    parameters: Literal["all", "decoder", "companions", "adapter"] = "all"
    supported_only: bool = True
    learning_rate: Share | None = None
    warmup_share: Share = 0.1
    batch: Annotated[int, Between(1, 65_536)] = 4
    epochs: Annotated[float, Between(0.001, 10_000)] = 2.0
    steps: Count | None = None
    label_smoothing: Share = 0.1
    dropout: Annotated[float, Between(0, 0.9)] = 0.1
    clip: Annotated[float, Between(1e-6, 1e6)] = 0.1
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    held_out_share: Annotated[float, Between(0, 0.5)] = 0.05
    validate_every: Count | None = None
    patience: Count = 3
    min_tokens: FewestTokens | None = None
    max_tokens: MostTokens | None = None
    seed: Annotated[int, Between(0, 2**32)] = 0


@dataclass(frozen=True)
class TrainerSettings:
    """How a step's work is spread. A run may resume under other values."""

    workers: Annotated[int, Between(1, 10_000)] | None = None
    zero_stage: Annotated[int, Between(1, 3)] | None = None
    accumulation: Annotated[int, Between(1, 65_536)] = 1
    activation_checkpointing: bool = False


@dataclass(frozen=True)
class RuntimeSettings:
    """How the work is spread. None of it is part of an output's fingerprint."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    workers: Annotated[int, Between(1, 10_000)] | None = None
    wait_minutes: Annotated[int, Between(0, 1440)] = 0
    decode_rows: Annotated[int, Between(1, 65_536)] | None = None


@dataclass(frozen=True)
class Settings:
    words: Annotated[int, Between(FEWEST_WORDS, MOST_WORDS)] = 60
    gpu_precision: Literal["bf16", "fp32"] = "bf16"
    input: InputSettings = InputSettings()
    events: EventSettings = EventSettings()
    synopsis: SynopsisSettings = SynopsisSettings()
    alignment: AlignmentSettings = AlignmentSettings()
    votes: VoteSettings = VoteSettings()
    pseudo_document: PseudoDocumentSettings = PseudoDocumentSettings()
    abstractor: AbstractorSettings = AbstractorSettings()
    check: CheckSettings = CheckSettings()
    composition: CompositionSettings = CompositionSettings()
    digest: DigestSettings = DigestSettings()
    training: TrainingSettings = TrainingSettings()
    trainer: TrainerSettings = TrainerSettings()
    runtime: RuntimeSettings = RuntimeSettings()

    def models(self) -> dict[str, str]:
        """The model of each stage that needs one."""
        names = {"synopsis": self.synopsis.model, "abstractor": self.abstractor.model, "check": self.check.model}
        if self.alignment.method == "soft" or not self.synopsis.model:
            names["alignment"] = self.alignment.model
        return {stage: name for stage, name in names.items() if name}
