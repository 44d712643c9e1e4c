rule collect:
    input:
        session.collect_inputs(),
    output:
        folder.tables,
    localrule: True
    shell:
        "{JOB} collect {session.plan_id}"


rule write_report:
    input:
        folder.tables,
    output:
        folder.report,
    localrule: True
    shell:
        "{JOB} report"
