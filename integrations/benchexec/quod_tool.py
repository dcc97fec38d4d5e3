"""BenchExec's module for Quod. See docs/sv-comp.md."""

from collections.abc import Sequence

from benchexec import result
from benchexec.tools.sv_benchmarks_util import ILP32, LP64, get_data_model_from_task
from benchexec.tools.template import BaseTool2

# Quod stops by itself before the limit, and leaves this part of it for the witness.
MARGIN = 0.05
ANSWERS = {
    "TRUE": result.RESULT_TRUE_PROP,
    "FALSE(unreach-call)": result.RESULT_FALSE_REACH,
    "FALSE(no-overflow)": result.RESULT_FALSE_OVERFLOW,
    "FALSE(valid-deref)": result.RESULT_FALSE_DEREF,
    "FALSE(valid-free)": result.RESULT_FALSE_FREE,
    "FALSE(valid-memtrack)": result.RESULT_FALSE_MEMTRACK,
    "FALSE(valid-memcleanup)": result.RESULT_FALSE_MEMCLEANUP,
    "FALSE(termination)": result.RESULT_FALSE_TERMINATION,
    "UNKNOWN": result.RESULT_UNKNOWN,
}
ERRORS = {2: "bad input", 4: "internal"}


class Tool(BaseTool2):
    """Runs `quod check --property`, and reads the answer from its last line."""

    REQUIRED_PATHS = ["quod", "z3"]  # noqa: RUF012 (the base class sets its type)

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        return str(tool_locator.find_executable("quod"))

    def name(self) -> str:
        return "Quod"

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="quod "))

    def cmdline(
        self,
        executable: str,
        options: Sequence[str],
        task: BaseTool2.Task,
        rlimits: BaseTool2.ResourceLimits,
    ) -> list[str]:
        limits = [limit for limit in (rlimits.cputime, rlimits.walltime) if limit]
        words = [executable, "check", "--timeout", f"{min(limits, default=0) * (1 - MARGIN):g}"]
        if task.property_file:
            words += ["--property", task.property_file, "--witness", "witness.yml"]
        if model := get_data_model_from_task(task, {ILP32: "ILP32", LP64: "LP64"}):
            words += ["--data-model", model]
        return [*words, *options, "--", *task.input_files]

    def determine_result(self, run: BaseTool2.Run) -> str:
        if run.exit_code.value in ERRORS:
            return f"{result.RESULT_ERROR} ({ERRORS[run.exit_code.value]})"
        return ANSWERS.get(run.output[-1].strip() if run.output else "", result.RESULT_ERROR)
