"""Makes one synthetic set."""

from psilab.files import atomic, read_json
from psilab.folder import Folder
from psilab.jobs import events
from psilab.sets import storage, synthetic


def main(folder: Folder, set_id: str) -> None:
    recipe = read_json(folder.job(set_id))
    events.doing(folder, f"making a set of {recipe['size']:,} items")
    large_file = storage.load(folder.items(recipe["large_set"])) if "large_set" in recipe else None
    with atomic(folder.items(set_id)) as file:
        synthetic.write(file, recipe, large_file)
