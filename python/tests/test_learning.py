"""Learning follows PyTorch's parameters, loses nothing, and is the same in each form of the output.

By default a slice of the layers learns. KERNLET_ALL=1 takes all of them.
"""

import copy
import struct
from functools import cache, partial

import pytest
import torch
import torch.nn.functional as F
from torch import nn, optim
from torch_geometric import nn as gnn

import kernlet
from firmware import crates
from firmware.tools import IS_ALL, ROOT, run
from kernlet import CompileError
from kernlet.emulation.boards import HOST, M4F, M55, ROOMY_M0
from kernlet.emulation.runs import Build, Job
from lessons import SGD, Pupil
from models import IN, MODELS, OUT, Model, graph, mlp, of
from support import SANITIZERS, assert_matches


def on_frames(*makers):
    return of(lambda f, frames: f(frames), lambda: nn.Sequential(*(each() for each in makers)))


def elements(f, x):
    h = f(x)
    terms = [F.elu(40 * h), F.gelu(h), F.silu(h), F.softplus(h), F.leaky_relu(h), F.relu6(4 * h)]
    terms += [
        h.sin() * h.cos(),
        torch.atan2(h, h.flip(1)),
        (h.abs() + 1) ** h.tanh(),
        h.abs().log1p(),
    ]
    terms += [
        torch.maximum(h, -h.flip(1)),
        h.fmod(1.5),
        F.normalize(h),
        h.sort(1).values,
        h.round(),
    ]
    return sum(terms[1:], terms[0] / 40)


def stopped(f, g, x):
    with torch.no_grad():
        guide = f(x).tanh()
    h = f(x)
    return g(h + (h.round() - h).detach()) * guide + h.data


LAYERS = {name: maker for name, maker in MODELS.items() if list(maker().parameters())} | {
    "windows": on_frames(
        partial(nn.Conv2d, IN, 4, 3, stride=(2, 1), padding=1),
        partial(nn.BatchNorm2d, 4),
        nn.ReLU,
        partial(nn.MaxPool2d, 2),
        partial(nn.ConvTranspose2d, 4, 4, 3, stride=2),
        partial(nn.GroupNorm, 2, 4),
        partial(nn.Conv2d, 4, 4, 2, dilation=2, groups=2),
        partial(nn.AvgPool2d, 2, padding=1),
        nn.Flatten,
        partial(nn.Linear, 32, 3),
    ),
    "recurrent": of(
        lambda f, g, frames: g(f(frames[:, :, :, 0].transpose(1, 2))[0])[0],
        lambda: nn.GRU(IN, 4, batch_first=True),
        lambda: nn.RNN(4, 3, batch_first=True),
    ),
    "elements": of(elements, lambda: nn.Linear(IN, 4)),
    "stopped": of(stopped, lambda: nn.Linear(IN, 4), lambda: nn.Linear(4, 4)),
    "tied": of(lambda f, u: f(f(u).relu()) @ f.weight + f.bias, lambda: nn.Linear(4, 4)),
}
SLICE = "sage_max gat windows recurrent elements stopped tied".split()


def made(name):
    torch.manual_seed(1)
    return LAYERS[name]()


@pytest.mark.parametrize("name", LAYERS if IS_ALL else SLICE)
def test_each_layer_follows_pytorch(name):
    Pupil(made(name)).follow()


def one_row():
    return Model(lambda f, u: f(u), mlp(4, 20, 18, 3))


def in_groups(parameters):
    first, *others = parameters
    return optim.SGD([{"params": others}, {"params": [first], "lr": 0.1, "momentum": 0.5}], 0.02)


OPTIMISERS = {
    "sgd": SGD,
    "momentum": partial(SGD, momentum=0.9, dampening=0.3, weight_decay=0.1),
    "nesterov": partial(SGD, momentum=0.8, nesterov=True, maximize=True),
    "adam": partial(optim.Adam, lr=0.01, weight_decay=0.1),
    "amsgrad": partial(optim.Adam, lr=0.01, betas=(0.0, 0.5), amsgrad=True),
    "adamw": partial(optim.AdamW, lr=0.01, weight_decay=0.3),
    "groups": in_groups,
}


@pytest.mark.parametrize("layer", [None, *"gcn sage gat gin transformer own_sum".split() * IS_ALL])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_each_optimiser_follows_pytorch(optimiser, layer):
    torch.manual_seed(1)
    model = made(layer) if layer else one_row()
    # Adam makes a whole step of a gradient that is only rounding, as a key's bias has.
    steady = lambda model: [x for name, x in model.named_parameters() if "lin_key.b" not in name]  # noqa: E731
    Pupil(model, OPTIMISERS[optimiser], learning=steady).follow(tolerance=0.01)


def test_it_goes_on_from_the_optimisers_state():
    pupil = Pupil(one_row(), OPTIMISERS["adam"])
    for lesson in (lessons := pupil.lessons())[:3]:
        pupil.teach_twin(**lesson)
    options = dict(loss=pupil.loss, target=lessons[0]["target"], optimizer=pupil.optimiser)
    pupil.net = kernlet.compile(pupil.twin, {"u": lessons[0]["u"]}, **options)
    pupil.follow()


def labels(logits):
    own = torch.randint(logits.shape[-1], logits.shape[:-1])
    own.view(-1)[1::3] = -100
    return own


def with_mask(logits):
    return labels(logits).abs() % logits.shape[1], torch.arange(len(logits)) % 3 != 1


def coins(logits):
    return (torch.rand_like(logits) < 0.5).float()


WEIGHTS = torch.linspace(0.5, 2, OUT)
LOSSES = {
    "cross_entropy": (F.cross_entropy, labels),
    "smoothed": (nn.CrossEntropyLoss(WEIGHTS, label_smoothing=0.1), labels),
    "nll_of_a_graph": (
        lambda out, y: F.nll_loss(out.mean(0, keepdim=True).log_softmax(1), y),
        lambda out: labels(out[:1]),
    ),
    "mse": (F.mse_loss, torch.randn_like),
    # At 17, a float's sigmoid is 1.
    "bce": (
        lambda out, y: F.binary_cross_entropy_with_logits(20 * out, y, pos_weight=WEIGHTS),
        coins,
    ),
    "masked": (lambda out, y, mask: F.cross_entropy(out[mask], y[mask]), with_mask),
    "own": (
        lambda out, y: (F.huber_loss(out, y, reduction="none") * (y > 0)).sum(),
        torch.randn_like,
    ),
}


@pytest.mark.parametrize("name", LOSSES)
def test_each_loss_follows_pytorch(name):
    Pupil(Model(lambda f, x: f(x), nn.Linear(IN, OUT)), SGD, *LOSSES[name]).follow()


def test_a_head_of_zeros_and_ones_learns():
    """A constant of those would be erased, and BCE's own form has a kink at 0."""
    model = Model(lambda f, g, x: g(f(x)), nn.LayerNorm(IN), nn.Linear(IN, OUT))
    for name, x in model.named_parameters():
        x.data.fill_(name == "layers.0.weight")
    Pupil(model, SGD, F.binary_cross_entropy_with_logits, coins).follow()


def test_a_penalty_may_use_the_models_own_parameters():
    model, case = one_row(), {"u": torch.randn(4)}

    def loss(out):
        return out.sum() + sum(x.square().sum() for x in model.parameters())

    net = kernlet.compile(model, case, loss=loss, optimizer=(optimiser := SGD(model.parameters())))
    net.learn(**case, lr=0.1)
    optimiser.param_groups[0]["lr"] = 0.1
    loss(model(**case)).backward()
    optimiser.step()
    torch.testing.assert_close(net.state_dict(), dict(model.state_dict()))


def two_layers():
    torch.manual_seed(1)
    layers = gnn.GCNConv(IN, 16), gnn.GCNConv(16, 4)
    return Model(lambda f, g, x, edge_index: g(f(x, edge_index).relu(), edge_index), *layers)


@cache
def classifier(name):
    if name == "row":
        return Pupil(one_row(), SGD, F.cross_entropy, labels, name=name)
    return Pupil(two_layers(), OPTIMISERS["adamw"], F.cross_entropy, labels, name=name)


def test_only_what_the_optimiser_holds_learns_and_any_step_may_come_before():
    model = Model(
        lambda f, g, k, x: k(g(f(x).prod(1, True))), *(nn.Linear(n, 2) for n in (IN, 1, 2))
    )
    model.layers[2].bias.requires_grad_(False)
    pupil = Pupil(model, learning=lambda model: model.layers[1:].parameters())
    pupil.follow()
    assert len(pupil.net.learned) == 4 * (3 + 2 + 2 + 4)
    case = graph(["x"], 7, 0)
    assert_matches(pupil.net(**case), pupil.twin(**case))


class Rounding(torch.autograd.Function):
    forward = staticmethod(lambda _, x: x.round())
    backward = staticmethod(lambda _, gradient: gradient)


@pytest.mark.parametrize(
    "function, cause",
    [
        (lambda f, x: f(x).prod(1), r"many factors has no gradient.*\n  at .*py:"),
        (lambda f, x: f(x) // 0.3 + f(x), r"no gradient(.|\n)*test_learning.py.*// 0.3"),
        (
            lambda f, x: Rounding.apply(f(x)) + f(x),
            r"autograd.Function(.|\n)*test_learning.py.*Rounding",
        ),
        (lambda f, x: f(x).detach(), "no gradient for any parameter"),
    ],
)
def test_a_step_without_a_gradient_is_refused_with_its_line(function, cause):
    with pytest.raises(CompileError, match=cause):
        Pupil(Model(function, nn.Linear(IN, 2)))


def test_what_cannot_learn_is_refused():
    model, case = one_row(), {"u": torch.randn(4)}
    usual = dict(loss=F.mse_loss, target=torch.ones(3), optimizer=SGD(model.parameters()))
    for options, cause in [
        ({"int16": [case]}, "learns in floats"),
        ({"updatable": True}, "learns in floats"),
        ({"optimizer": None}, "takes loss="),
        ({"optimizer": optim.RMSprop(model.parameters())}, "SGD, Adam or AdamW"),
        ({"optimizer": SGD(one_row().parameters())}, "no parameter of the model"),
        ({"loss": F.nll_loss}, "loss fails on its example"),
        ({"loss": partial(F.mse_loss, reduction="none")}, "one float"),
    ]:
        with pytest.raises(CompileError, match=cause):
            kernlet.compile(model, case, **usual | options)
    with pytest.raises(TypeError, match="does not learn"):
        kernlet.compile(model, case).learn(**case)


def spoiled(lesson):
    """Lessons that must be refused, each with its rate and its cause."""
    name, target = next(iter(lesson)), lesson["target"]
    for bad in (torch.nan, torch.inf, 1e30):
        x = lesson[name].clone()
        # In the graph, this row has no label and no edges.
        x.view(-1)[-IN - 1 if x.dim() > 1 else 0] = bad
        if bad != 1e30 or x.dim() == 1:
            yield lesson | {name: x}, 0.1, "NaN"
    for label in (4, -1):
        yield lesson | {"target": torch.full_like(target, label)}, 0.1, "index is out of range"
    yield lesson | {"target": torch.full_like(target, -100)}, 0.1, "NaN"
    yield from ((lesson, rate, "NaN") for rate in (torch.nan, -0.1, 1e30))


@pytest.mark.parametrize("name", ["row", "nodes"])
def test_a_refused_step_changes_nothing(name):
    net = (pupil := classifier(name)).net
    before = net.learned
    for lesson, rate, cause in spoiled(pupil.lesson(12, 29)):
        with pytest.raises(ValueError, match=cause):
            net.learn(**lesson, lr=rate)
        assert net.learned == before


@pytest.mark.parametrize("width", [4, 20])
def test_a_nan_in_a_masked_row_is_refused(width):
    model, x, mask = nn.Linear(width, 2), torch.randn(5, width), torch.arange(5) > 0
    options = dict(loss=lambda out, mask: out[mask].sum(), optimizer=SGD(model.parameters()))
    net = kernlet.compile(model, (x,), max_nodes=5, target=mask, **options)
    x[0, 0] = torch.nan
    with pytest.raises(ValueError, match="NaN"):
        net.learn(x, target=mask)


def test_bytes_of_another_model_are_refused():
    net = classifier("row").net
    own, other = net.learned, Pupil(Model(lambda f, u: f(u), mlp(4, 18, 20, 3))).net.learned
    for stored, cause in [
        (other, "another model"),
        (own[:-4], "bytes, not"),
        (b"\2" + own[1:], "version 2"),
        (own[:-4] + struct.pack("<f", torch.nan), "damaged"),
    ]:
        with pytest.raises(ValueError, match=cause):
            net.learned = stored
        assert net.learned == own


def test_the_stored_sample_opens():
    """It has two steps of Adam, each with a gradient of 1 for the bias and of x for the weight."""
    model, x = nn.Linear(2, 1), torch.tensor([3.0, -4.0])
    net = kernlet.compile(
        model, (x,), loss=torch.sum, optimizer=optim.Adam(model.parameters(), 0.25)
    )
    net.learned = (ROOT / "tests/released/learned-1.bin").read_bytes()
    assert struct.unpack("<3I9f", net.learned)[::2][:2] == (1, 2)
    net.learn(x)
    model.load_state_dict(net.state_dict())
    assert [*model.weight[0].tolist(), model.bias.item()] == pytest.approx([0.25, 2.75, 2.25])


def check_on(runner):
    jobs, pupils = [], [copy.copy(classifier(name)) for name in ("row", "nodes")]
    for pupil in pupils:
        good = pupil.lessons()
        bad = [
            (x, rate) for x, rate, _ in spoiled(good[0] if "u" in good[0] else pupil.lesson(12, 29))
        ]
        steps = [*((x, 0.01) for x in good), *(x for x in bad if x[1] == x[1])]
        case = {key: x for key, x in good[0].items() if key != "target"}
        lessons, rates = zip(*steps)
        jobs.append(Job(pupil.net, [case], lessons=lessons, steps=[*enumerate(rates)]))
    for pupil, job, [result] in zip(pupils, jobs, runner(jobs)):
        pupil.twin, count = copy.deepcopy(pupil.model), len(pupil.lessons())
        pupil.optimiser = type(pupil.optimiser)(pupil.twin.parameters(), 0.01)
        pupil.optimiser.param_groups[0]["weight_decay"] = 0.3 * (job.net.name == "nodes")
        wanted = [pupil.teach_twin(**x) for x in job.lessons[:count]]
        assert job.losses[:count] == pytest.approx(wanted, rel=1e-3)
        assert set(job.losses[count:]) == {None}
        before, job.net.learned = job.net.learned, job.learned
        pupil.assert_follows(0.01)
        job.net.learned = before
        assert_matches(result, pupil.twin(**job.cases[0]))


def test_portable_c_learns_under_sanitizers():
    check_on(Build(HOST, True, SANITIZERS).run)


def test_rust_learns():
    check_on(crates.run_in_rust)


@pytest.mark.toolchains
@pytest.mark.parametrize(
    "build",
    [Build(M4F), Build(M55), Build(ROOMY_M0, True, ("-Os",), uses_clang=True)],
    ids=lambda build: build.board.name,
)
def test_a_board_learns(build):
    check_on(build.run)


@pytest.mark.toolchains
def test_firmware_that_only_runs_links_no_learning():
    pupil = classifier("nodes")
    case = {key: x for key, x in pupil.lesson(12, 29).items() if key != "target"}
    program, _ = Build(M4F).link([Job(pupil.net, [case])])
    assert (
        "nodes_run" in (symbols := run(M4F.tool("nm"), program)) and "nodes_learn\n" not in symbols
    )
    report = pupil.net.report()
    assert report.cycles < report.learning.cost.cycles < 6 * report.cycles
