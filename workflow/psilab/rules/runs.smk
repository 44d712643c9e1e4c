# A timed run claims every core here, and the machine's lock against other studies.
rule run_protocol:
    input:
        lambda wildcards: session.run_inputs(wildcards.run_id, wildcards.repeat),
    output:
        folder.execution("{run_id}", "{repeat}"),
    threads: workflow.resource_settings.cores or 1
    shell:
        "{JOB} run {wildcards.run_id} {wildcards.repeat}"


# Verifying comes first, so that an interruption costs as few runs as can be.
rule verify:
    input:
        lambda wildcards: session.verify_inputs(wildcards.run_id, "1"),
    output:
        folder.record("{run_id}", 1),
    priority: 1
    shell:
        "{JOB} verify {wildcards.run_id} 1"


rule verify_repeat:
    input:
        lambda wildcards: session.verify_inputs(wildcards.run_id, wildcards.repeat),
    output:
        folder.record("{run_id}", "{repeat}"),
    priority: 1
    shell:
        "{JOB} verify {wildcards.run_id} {wildcards.repeat}"


rule trials:
    input:
        lambda wildcards: session.trial_inputs(wildcards.job_id),
    output:
        folder.trials("{job_id}"),
    shell:
        "{JOB} trials {wildcards.job_id}"
