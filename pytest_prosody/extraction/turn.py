"""A turn, which computes each of its features when it is asked for, once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any, get_type_hints

from pytest_prosody.audio.clip import Clip
from pytest_prosody.audio.source import Audio
from pytest_prosody.extraction import blas
from pytest_prosody.extraction.cache import cached, entry_name, version_of
from pytest_prosody.settings import Settings

FRAME_SECONDS = 0.01
type Features = tuple[Feature[Any], ...]
_MEMORIES: list[dict[str, Any]] = []


@dataclass(frozen=True, eq=False)
class Feature[T]:
    """Something that is known of a turn. `feature(turn)` gives it."""

    compute: Callable[[Turn], T]
    version: int | None
    uses: Features
    depends_on: Callable[[Turn], object]

    def __call__(self, turn: Turn) -> T:
        return turn.get(self)

    @cached_property
    def type(self) -> Any:
        return get_type_hints(self.compute)["return"]

    def key(self, turn: Turn) -> list[object]:
        used = [each.key(turn) for each in self.uses]
        return [self.compute.__name__, self.version, self.depends_on(turn), used]


def feature[T](
    version: int | None,
    *,
    uses: Features = (),
    depends_on: Callable[[Turn], object] = lambda turn: None,
) -> Callable[[Callable[[Turn], T]], Feature[T]]:
    """Raise `version` when the result would change. With None it is too cheap to be cached.

    `uses` are the features that it calls. `depends_on` gives all else, the samples aside, that
    would change the result.
    """
    return lambda compute: Feature(compute, version, uses, depends_on)


@contextmanager
def sharing(memory: dict[str, Any]) -> Iterator[None]:
    """Let the checks of one test share what they measure, even with the cache off."""
    _MEMORIES.append(memory)
    try:
        yield
    finally:
        _MEMORIES.pop()


class Turn:
    """The audio is decoded only when a feature that reads samples is not in the cache."""

    def __init__(
        self,
        audio: Audio,
        name: str,
        settings: Settings,
        given: Mapping[Feature[Any], Any] | None = None,
    ) -> None:
        self.audio, self.name, self.settings = audio, name, settings
        self.declared_language = audio.language or settings.language
        self.language = self.declared_language or "en"
        self.meanwhile: Callable[[], object] = lambda: None
        """Starts other work. A slow feature calls it when it leaves room on the cores."""
        self._known = dict(given or {})
        self._memory = _MEMORIES[-1] if _MEMORIES else audio.memory
        self._locks: dict[object, Lock] = defaultdict(Lock)
        self._opened = ExitStack()
        self._clip: Clip | None = None
        self._fingerprint = ""

    @property
    def duration(self) -> float:
        return duration(self)

    @property
    def fingerprint(self) -> str:
        """Equal for audio that decodes to equal samples in the same way."""
        with self._locks["fingerprint"]:
            self._fingerprint = self._fingerprint or self.audio.fingerprint()
        return self._fingerprint

    @property
    def clip(self) -> Clip:
        """The samples, which stay open until the turn's `with` block ends."""
        with self._locks["clip"]:
            if self._clip is None:
                self._clip = self._opened.enter_context(self.audio.open(self.name))
                self._opened.enter_context(blas.on_one_thread())
        return self._clip

    @property
    def is_open(self) -> bool:
        return self._clip is not None

    def __enter__(self) -> Turn:
        return self

    def __exit__(self, *_: object) -> None:
        self._clip = None
        self._opened.close()

    def knows(self, feature: Feature[Any]) -> bool:
        """Whether it has been asked for, so that it costs nothing."""
        return feature in self._known

    def get[T](self, feature: Feature[T]) -> T:
        if feature not in self._known:
            with self._locks[feature]:
                # Another thread may have computed it while this one waited.
                if feature not in self._known:
                    cheap = feature.version is None
                    found = feature.compute(self) if cheap else self._recalled(feature)
                    self._known[feature] = found
        value: T = self._known[feature]
        return value

    def _recalled(self, feature: Feature[Any]) -> Any:
        key = [self.fingerprint, version_of("av"), feature.key(self)]
        if (name := entry_name(key)) not in self._memory:
            self._memory[name] = cached(
                self.settings, key, lambda: feature.compute(self), feature.type
            )
        return self._memory[name]


@feature(version=1)
def duration(turn: Turn) -> float:
    return turn.clip.duration
