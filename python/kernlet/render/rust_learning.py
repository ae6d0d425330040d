"""What a model that learns has beside `run` in Rust: `Learned` and `learn`."""

from typing import TYPE_CHECKING

from ..graph.learned import LOSS, RATE
from ..learning.stored import VERSION, Layout
from ..loops.ir import Buffer, Kind
from .names import comment

if TYPE_CHECKING:
    from .rust import Rust

LEARNED = """
/// What the model has learnt, in PyTorch's layout.
#[allow(non_snake_case)]
#[derive(Clone, PartialEq)]
pub struct Learned {{
    /// The steps so far.
    pub steps: u32,
{members}}}

{lenient}
impl Learned {{
    /// The values that were compiled.
    pub const COMPILED: Self = Self {{ steps: {steps}, {values} }};

    /// The bytes to store, which C and Python read too.
    pub fn store(&self, bytes: &mut [u8; LEARNED_BYTES]) {{
        kl::store_learned([{version}, {hash}, self.steps], &[{shared}], bytes);
    }}

    /// Takes what was stored.
    ///
    /// # Errors
    /// If the bytes are cut short, hold a NaN or belong to another model. It is then as it was.
    pub fn load(&mut self, bytes: &[u8]) -> Result<(), Error> {{
        self.steps = kl::load_learned([{version}, {hash}], &mut [{exclusive}], bytes)?;
        Ok(())
    }}
}}

/// One step on these inputs. Returns the loss before it.
///
/// # Errors
/// As [`run`], or if a label is out of range or the step meets a NaN. `learned` is then as it was.
#[allow(dead_code)]
pub fn learn<const BYTES: usize>(
    inputs: &Inputs,
    targets: &Targets,
    learned: &mut Learned,
    rate: f32,
    arena: &mut kernlet::Arena<BYTES>,
) -> Result<f32, Error> {{
    const {{ assert!(BYTES >= ARENA_BYTES, "the arena is too small for this model") }};
    one_step(inputs, targets, learned, [rate], kl::Memory::of(arena))
}}
"""
STEP = (
    "fn one_step(inputs: &Inputs, targets: &Targets, learned: &mut Learned, rate: [f32; 1], "
    "arena: kl::Memory) -> Result<f32, Error>"
)


def learned(r: "Rust", layout: Layout, lenient: str) -> str:
    members, values = {x: r.members[x] for x in layout.floats}, []
    for array, name in members.items():
        assert array.initial is not None
        data = Buffer("", Kind.F32, array.width, data=array.initial.flatten())
        values.append(
            f"{name}: [{r.elements(data) if array.initial.any() else f'0.0; {array.width}'}]"
        )
    return LEARNED.format(
        members="".join(
            f"    /// `{comment(x.name)}`\n    pub {name}: [f32; {x.width}],\n"
            for x, name in members.items()
        ),
        lenient=lenient,
        steps=layout.steps.initial,
        values=", ".join(values),
        version=VERSION,
        hash=layout.hash,
        shared=", ".join(f"&self.{name}" for name in members.values()),
        exclusive=", ".join(f"&mut self.{name}" for name in members.values()),
    )


def borrow_members(r: "Rust") -> None:
    for buffer in r.code.others:
        assert buffer.array
        if buffer.array is RATE:
            r.names[buffer] = "rate"
        elif buffer.array is LOSS:
            r.line(f"let {r.named(buffer)} = [core::cell::Cell::new(0.0)];")
        else:
            member = f"&{'mut ' * buffer.is_written}learned.{r.members[buffer.array]}"
            member = f"core::slice::from_mut({member})" if buffer.kind is Kind.U32 else member
            cells = f'kl::output("learned", {member}, {buffer.length})?'
            r.line(f"let {r.named(buffer)} = {cells if buffer.is_written else member};")


def one_step(r: "Rust") -> None:
    with r.learning(), r.braces(STEP):
        r.line("use kl::{Elements, Places};")
        r.entry()
        r.block(r.code.body)
        [loss] = (x for x in r.code.others if x.array is LOSS)
        r.line(f"Ok({r.named(loss)}.at(0)?)")
