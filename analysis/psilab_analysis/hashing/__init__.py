"""The hashing experiments in the report."""

COMPARABLE: dict[str, tuple[str, ...]] = {
    "clr17-lines": ("cuckoo",),
    "clr17-table1": ("bin-load",),
    "cm25-fig2": ("cuckoo-fill",),
    "cm25-table1": ("cuckoo",),
    "cuckoo-parameters": ("cuckoo",),
    "dopsi26-table5": ("bin-load",),
    "ra18-table3": ("filter",),
}
