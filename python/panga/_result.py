"""What a run returns."""

import html
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, repr=False)
class Result:
    """The result of a run. After a SAS+ stage, it is that of the SAS+ task."""

    files: list[Path]
    """The reduced files and folders."""
    folder: Path
    """The output folder, which holds them."""
    report: dict[str, Any]
    """The fields of report.json. It is empty if a resumed run stopped before it had caught up."""
    page: Path | None
    """Where report.html is."""

    @property
    def complete(self) -> bool:
        """Whether the search ran to its end, and the result passed the final check."""
        return bool(self.report.get("complete"))

    def __repr__(self) -> str:
        summary = f": {self.report['summary']}" if self.report else ""
        return f"<Result in {self.folder}{summary}>"

    def _repr_html_(self) -> str | None:
        """Shows the report in a notebook, in a frame that keeps its style to itself."""
        if self.page is None or not self.page.exists():
            return None
        page = html.escape(self.page.read_text(encoding="utf-8"))
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'
