"""The default method's entry. It calls the plain function, so the main path never loads scikit-learn."""

from segmentation.methods.task import Found, Task
from segmentation.scaling import TAIL


def gcbp_pcbp(task: Task) -> Found:
    from segmentation.cluster.combined import cluster  # numba: not needed to check the settings

    found = cluster(
        task.points,
        task.weights,
        task.segments or "auto",
        k_range=task.search,
        preset="thesis" if task.thesis else "default",
        min_share=TAIL,
        seed=task.seed,
    )
    return Found.centres(found.centres, representatives=found.representatives, evidence=found.evidence)
