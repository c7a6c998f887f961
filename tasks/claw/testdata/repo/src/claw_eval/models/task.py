from pathlib import Path


class TaskDefinition:
    @staticmethod
    def from_yaml(path: Path) -> str:
        return path.read_text()
