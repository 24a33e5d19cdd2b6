"""The result of `check`."""

from typing import Any, Self

from ..analysis import Analysis
from ..core.gate import Gate
from ..core.notes import COUNTED_IN_ENGINE, Note
from ..core.voices import Voice, as_report_keyword
from .parts import voiced
from .shown import Shown


class Checked(Shown, Gate):
    """True only if it passed."""

    text: str
    notes: tuple[Note, ...]

    @classmethod
    def of(cls, gate: Gate, analysis: Analysis) -> Self:
        from ..views.gate import sentence
        from ..views.notes import fixed_notes, weakening

        notes = fixed_notes(analysis)
        route = [note for note in notes if note.code == COUNTED_IN_ENGINE]
        said = voiced([*route, *weakening(notes)], as_report_keyword)
        return cls.like(gate, analysis, text=sentence(gate, as_report_keyword), notes=said)

    def to_dict(self, voice: Voice | None = None) -> dict[str, Any]:
        """The JSON of `cutline check --json`."""
        from ..views.gate import sentence

        notes = [note.to_dict(voice) for note in self.notes]
        text = sentence(self, voice) if voice else self.text
        return super().to_dict() | {"text": text, "notes": notes}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Checked: {self.text}>"
