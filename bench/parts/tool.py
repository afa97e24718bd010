"""The time and memory of the tool's read and verify."""

from __future__ import annotations

from common import READ, VERIFY, Plan, cost_of, print_head, print_row


def run(plan: Plan) -> None:
    title = "`cat --format none` and `verify` on 1 thread, all columns"
    print_head(title, "File, MB", "Read, ms", "Verify, ms", "Verify / read", "Read, peak MiB", "Verify, peak MiB")
    for name in plan.only:
        path = plan.file(name)
        times, peaks = zip(cost_of(plan, READ, path), cost_of(plan, VERIFY, path))
        print_row(name, path.stat().st_size / 1e6, *times, f"{times[1] / times[0]:.2f}x", *peaks)
