"""Makes one synthetic set, or the updates of a large set."""

from psilab.files import atomic, read_json
from psilab.folder import Folder
from psilab.jobs import events
from psilab.sets import storage, synthetic, updates
from psilab.sets.arithmetic import Items


def main(folder: Folder, set_id: str) -> None:
    recipe = read_json(folder.job(set_id))
    large = storage.load_input(folder.items(recipe["large_set"])) if "large_set" in recipe else None
    with atomic(folder.items(set_id)) as file:
        if large and "small_sets" in recipe:
            events.doing(folder, f"making {len(recipe['small_sets']):,} updates")
            small_sets = (Items.of(storage.load_input(folder.items(one))) for one in recipe["small_sets"])
            file.write(storage.joined(list(updates.make(recipe, Items.of(large), small_sets))).packed())
        else:
            events.doing(folder, f"making a set of {recipe['size']:,} items")
            synthetic.write(file, recipe, large)
