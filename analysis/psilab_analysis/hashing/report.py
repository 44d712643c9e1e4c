"""What the report asks of the hashing experiments."""

from psilab_analysis.document import Block, Paragraph, Section
from psilab_analysis.hashing.bin_loads import bin_bound_table, bin_load_blocks
from psilab_analysis.hashing.clr17_lines import clr17_lines
from psilab_analysis.hashing.cm25_table1 import cm25_table1
from psilab_analysis.hashing.failures import failure_blocks
from psilab_analysis.hashing.fills import cm25_figure2, fill_blocks
from psilab_analysis.hashing.filters import filter_blocks, ra18_table3
from psilab_analysis.hashing.parameter_sets import judge, misses, parameter_table
from psilab_analysis.hashing.rows import rows_of
from psilab_analysis.results import Experiment, Results

_KINDS = {
    "cuckoo": failure_blocks,
    "cuckoo-fill": fill_blocks,
    "bin-load": bin_load_blocks,
    "filter": filter_blocks,
}
_PUBLISHED = {
    "clr17-lines": clr17_lines,
    "clr17-table1": bin_bound_table,
    "cm25-fig2": cm25_figure2,
    "cm25-table1": cm25_table1,
    "cuckoo-parameters": parameter_table,
    "dopsi26-table5": bin_bound_table,
    "ra18-table3": ra18_table3,
}


def experiment_blocks(results: Results, experiment: Experiment) -> list[Block]:
    if experiment.kind not in _KINDS:
        return [Paragraph(f"This psilab does not know the kind {experiment.kind}. Upgrade it.", "warning")]
    rows = rows_of(results, [experiment])
    if rows.empty:
        return [Paragraph("None of this experiment's jobs finished.", "bad")]
    return _KINDS[experiment.kind](experiment.name, rows)


def published_section(results: Results, name: str) -> Section:
    return _PUBLISHED[name](name, rows_of(results, results.comparing(name)))


def findings(results: Results) -> list[Paragraph]:
    """For page one."""
    return misses(judge(rows_of(results, results.manifest.experiments)))
