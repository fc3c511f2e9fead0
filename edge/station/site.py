"""The layout of a box's data folder. docs/formats-box.md describes each file."""

from pathlib import Path

from hemlight.garment.model import SECTION as GARMENT
from hemlight.smoothness.model import SECTION as SMOOTHNESS


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.calibration = root / "calibration.json"
        self.views = root / "views"
        self.garment_model = root / "model.zip"
        self.smoothness_model = root / "smoothness.zip"
        self.model_files = {GARMENT: self.garment_model, SMOOTHNESS: self.smoothness_model}
        """By the section of a bundle that each holds."""
        self.records = root / "records.db"
        self.pictures = root / "pictures"
        self.styles = root / "styles"
        self.supervisors = root / "supervisors.json"
        self.teaching = root / "teaching"
        self.keys = root / ".ssh" / "authorized_keys"
        """Where sshd looks, since the data folder is its user's home."""
        self.updates = root / "updates"
        self.ledger = self.updates / "ledger.json"
        self.inbox = self.updates / "inbox"
