"""Trains the hand-sign model without one sign, and teaches it that sign on an emulated Cortex-M4F.

    scripts/python examples/python/new_sign.py DIR

DIR is as for hands.py. The two lessons after the first show what fails.
"""

import argparse
from pathlib import Path

import torch
from hands import SIGNS, Hands, train
from torch import Tensor

import kernlet
from kernlet.emulation.boards import M4F, prepare
from kernlet.emulation.runs import Build, Job

NEW, EXAMPLES, STEPS, RATE = 2, 20, 800, 0.03


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    joints, labels, bones, is_held = Hands.load(parser.parse_args().folder)
    is_known = ~is_held & (labels != NEW)
    model = train(joints[is_known], labels[is_known], bones)
    net = kernlet.compile(
        model,
        {"x": joints[0]},
        name="signs",
        constants={"edge_index": bones},
        loss=torch.nn.functional.cross_entropy,
        target=labels[0],
        optimizer=torch.optim.SGD(model.head.requires_grad_().parameters(), lr=RATE),
    )
    prepare([M4F])

    def teach(title: str, chosen: Tensor) -> None:
        order = [int(at) for _ in range(STEPS) for at in torch.randperm(len(chosen))][:STEPS]
        job = Job(
            net,
            [{"x": hand} for hand in joints[is_held]],
            lessons=[{"x": joints[at], "target": labels[at]} for at in chosen],
            steps=[(at, RATE * (1 - step / STEPS)) for step, at in enumerate(order)],
        )
        [results] = Build(M4F).run([job])
        classes = torch.stack([out[0].argmax() for out in results if out])
        is_right, is_new = (classes == labels[is_held]).float(), labels[is_held] == NEW
        print(
            f"{title}: {is_right.mean():.1%} of the held-out hands; {is_right[is_new].mean():.1%} "
            f"of the new sign's, and {is_right[~is_new].mean():.1%} of the others"
        )

    pools = [(~is_held & (labels == sign)).nonzero().flatten() for sign in range(SIGNS)]
    some = [pool[torch.randperm(len(pool))[:EXAMPLES]] for pool in pools]
    teach("As shipped", torch.empty(0))
    teach(f"{EXAMPLES} examples of each sign", torch.cat(some))
    teach("Without the other signs", some[NEW])
    some[NEW] = pools[NEW][len(pools[NEW]) // 2 :][:EXAMPLES]
    teach("With consecutive frames of the new sign", torch.cat(some))
    print(net.report())


if __name__ == "__main__":
    main()
