//! C's enums. Each family has its own range of values, so a swapped argument is refused.

#![allow(non_camel_case_types, reason = "these are the names of the C typedefs")]

use super::{Detail, In, Status};
use crate::spec::{Kind, Op, Share, Target};
use crate::{
    Activation, Arithmetic, Backend, Extremum, Indexing, Logic, NanRank, RankMethod, Reduce, Stack,
    Unary, View,
};

macro_rules! enums {
    ($($(#[$doc:meta])* $family:ident -> $type:ty { $($name:ident = $value:literal => $meaning:expr,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $family(i32);

        impl $family {
            #[inline(always)]
            pub fn decode(self, argument: &'static str) -> Result<$type, Detail> {
                match self.0 {
                    $($value => Ok($meaning),)*
                    value => Err(bad_enum(argument, value)),
                }
            }
        }
    )*};
}

#[inline(always)]
fn bad_enum(argument: &'static str, value: i32) -> Detail {
    Detail { status: Status::BadEnum, argument, values: [0, 0, value as u32 as usize] }
}

/// Which of the two operands an op takes as its left and its right one.
pub type Sides = [u8; 2];

enums! {
    /// What is done with two operands. A copy neither reads nor checks its other one.
    kl_op -> (Kind, Sides) {
        KL_OP_ADD = 0x100 => (Kind::Map(Op::Add), [0, 1]),
        KL_OP_SUB = 0x101 => (Kind::Map(Op::Sub), [0, 1]),
        KL_OP_MUL = 0x102 => (Kind::Map(Op::Mul), [0, 1]),
        KL_OP_DIV = 0x103 => (Kind::Map(Op::Div), [0, 1]),
        KL_OP_COPY_LHS = 0x104 => (Kind::Map(Op::Copy), [0, 0]),
        KL_OP_COPY_RHS = 0x105 => (Kind::Map(Op::Copy), [1, 1]),
        KL_OP_DOT = 0x106 => (Kind::Dot, [0, 1]),
    }
    /// How several values become one.
    kl_reduce -> Reduce {
        KL_REDUCE_SUM = 0x200 => Reduce::Sum,
        KL_REDUCE_MEAN = 0x201 => Reduce::Mean,
        KL_REDUCE_MIN = 0x202 => Reduce::Min,
        KL_REDUCE_MAX = 0x203 => Reduce::Max,
    }
    /// What an operand has one row for.
    kl_target -> Target {
        KL_ON_SRC = 0x300 => Target::Src,
        KL_ON_EDGE = 0x301 => Target::Edge,
        KL_ON_DST = 0x302 => Target::Dst,
    }
    /// With IJ, input k runs along axis k of a grid. XY swaps the first two axes.
    kl_indexing -> Indexing {
        KL_INDEXING_IJ = 0x400 => Indexing::Ij,
        KL_INDEXING_XY = 0x401 => Indexing::Xy,
    }
    /// How equal values are ranked: pandas' `method`.
    kl_rank_method -> RankMethod {
        KL_RANK_AVERAGE = 0 => RankMethod::Average,
        KL_RANK_MIN = 0x501 => RankMethod::Min,
        KL_RANK_MAX = 0x502 => RankMethod::Max,
        KL_RANK_FIRST = 0x503 => RankMethod::First,
        KL_RANK_DENSE = 0x504 => RankMethod::Dense,
    }
    /// How NaN is ranked: pandas' `na_option`.
    kl_nan_rank -> NanRank {
        KL_NAN_KEEP = 0 => NanRank::Keep,
        KL_NAN_TOP = 0x601 => NanRank::Top,
        KL_NAN_BOTTOM = 0x602 => NanRank::Bottom,
    }
    /// Where the axis that counts the coordinates goes.
    kl_stack -> Stack {
        KL_STACK_FIRST = 0x700 => Stack::First,
        KL_STACK_LAST = 0x701 => Stack::Last,
    }
    /// Whether a gradient replaces what is there, or is added to it.
    kl_grad_mode -> bool {
        KL_GRAD_OVERWRITE = 0x800 => false,
        KL_GRAD_ADD = 0x801 => true,
    }
    /// A function of each element.
    kl_activation -> Activation<()> {
        KL_RELU = 0x900 => Activation::Relu,
        KL_LEAKY_RELU = 0x901 => Activation::LeakyRelu(()),
        KL_ELU = 0x902 => Activation::Elu(()),
        KL_SIGMOID = 0x903 => Activation::Sigmoid,
        KL_TANH = 0x904 => Activation::Tanh,
        KL_GELU = 0x905 => Activation::Gelu,
        KL_GELU_TANH = 0x906 => Activation::GeluTanh,
        KL_SILU = 0x907 => Activation::Silu,
        KL_SOFTPLUS = 0x908 => Activation::Softplus,
    }
    /// A function of each element that is no activation.
    kl_function -> Unary<()> {
        KL_EXP = 0xb00 => Unary::Exp,
        KL_LOG = 0xb01 => Unary::Log,
        KL_SQRT = 0xb02 => Unary::Sqrt,
        KL_RSQRT = 0xb03 => Unary::Rsqrt,
        KL_ABS = 0xb04 => Unary::Abs,
        KL_CLAMP = 0xb05 => Unary::Clamp((), ()),
    }
    /// A comparison, which gives 1 or 0. KL_MASK gives lhs, or 0 where rhs is 0.
    kl_logic -> Logic {
        KL_EQUAL = 0xc00 => Logic::Equal,
        KL_NOT_EQUAL = 0xc01 => Logic::NotEqual,
        KL_LESS = 0xc02 => Logic::Less,
        KL_AT_MOST = 0xc03 => Logic::AtMost,
        KL_MASK = 0xc04 => Logic::Mask,
    }
    /// The loops of a compact call. The portable ones give the same bits on every core and host.
    kl_loops -> Backend {
        KL_FASTEST = 0xa00 => Backend::detect(),
        KL_PORTABLE = 0xa01 => Backend::SCALAR,
    }
}

/// The two operands that an op uses, with what they lie on and their names. A copy takes one twice.
type Used<T> = ([Target; 2], [In<T>; 2], [&'static str; 2]);

#[inline(always)]
fn pick<T: Copy>(both: [T; 2], sides: Sides) -> [T; 2] {
    let [left, right] = both;
    [if sides[0] == 0 { left } else { right }, if sides[1] == 0 { left } else { right }]
}

impl kl_op {
    #[inline(always)]
    pub fn arithmetic(self) -> Result<Arithmetic, Detail> {
        match self.decode("op")?.0 {
            Kind::Map(Op::Add) => Ok(Arithmetic::Add),
            Kind::Map(Op::Sub) => Ok(Arithmetic::Sub),
            Kind::Map(Op::Mul) => Ok(Arithmetic::Mul),
            Kind::Map(Op::Div) => Ok(Arithmetic::Div),
            _ => Err(bad_enum("op", self.0)),
        }
    }

    #[inline(always)]
    pub fn message<T>(self, operands: [In<T>; 2]) -> Result<(Op, Used<T>), Detail> {
        let (Kind::Map(op), sides) = self.decode("op")? else { return Err(bad_enum("op", self.0)) };
        let (on, names) = ([Target::Src, Target::Edge], ["src_feat", "edge_feat"]);
        Ok((op, (pick(on, sides), pick(operands, sides), pick(names, sides))))
    }

    #[inline(always)]
    pub fn on_edges<T>(
        self,
        on: [kl_target; 2],
        operands: [In<T>; 2],
    ) -> Result<(Kind, Used<T>), Detail> {
        let (kind, sides) = self.decode("op")?;
        let ([lhs_on, rhs_on], labels) = (pick(on, sides), pick(["lhs_on", "rhs_on"], sides));
        let on = [lhs_on.decode(labels[0])?, rhs_on.decode(labels[1])?];
        Ok((kind, (on, pick(operands, sides), pick(["lhs", "rhs"], sides))))
    }
}

impl kl_reduce {
    #[inline(always)]
    pub fn extremum(self) -> Result<Extremum, Detail> {
        match self.decode("which")? {
            Reduce::Min => Ok(Extremum::Min),
            Reduce::Max => Ok(Extremum::Max),
            _ => Err(bad_enum("which", self.0)),
        }
    }

    /// For a call that may have winning edges.
    #[inline(always)]
    pub fn with_arg(self, has_arg: bool) -> Result<Reduce, Detail> {
        match self.decode("reduce")? {
            reduce if reduce.sums() && has_arg => {
                Err(Detail { status: Status::UnexpectedArg, argument: "arg", values: [0; 3] })
            }
            reduce => Ok(reduce),
        }
    }

    /// For its gradient. Min and max need their winners, and the others take none.
    #[inline(always)]
    pub fn share<'a>(self, arg: Option<&'a View<'a, u32>>) -> Result<Share<'a>, Detail> {
        match (self.with_arg(arg.is_some())?, arg) {
            (Reduce::Sum, _) => Ok(Share::Whole),
            (Reduce::Mean, _) => Ok(Share::Mean),
            (_, Some(arg)) => Ok(Share::Winner(arg)),
            (_, None) => Err(Detail { status: Status::Null, argument: "arg", values: [0; 3] }),
        }
    }
}

impl kl_activation {
    #[inline(always)]
    pub fn with<T>(self, parameter: T) -> Result<Activation<T>, Detail> {
        Ok(match self.decode("activation")? {
            Activation::Relu => Activation::Relu,
            Activation::LeakyRelu(()) => Activation::LeakyRelu(parameter),
            Activation::Elu(()) => Activation::Elu(parameter),
            Activation::Sigmoid => Activation::Sigmoid,
            Activation::Tanh => Activation::Tanh,
            Activation::Gelu => Activation::Gelu,
            Activation::GeluTanh => Activation::GeluTanh,
            Activation::Silu => Activation::Silu,
            Activation::Softplus => Activation::Softplus,
        })
    }
}

impl kl_function {
    #[inline(always)]
    pub fn with<T>(self, low: T, high: T) -> Result<Unary<T>, Detail> {
        Ok(match self.decode("function")? {
            Unary::Exp => Unary::Exp,
            Unary::Log => Unary::Log,
            Unary::Sqrt => Unary::Sqrt,
            Unary::Rsqrt => Unary::Rsqrt,
            Unary::Abs => Unary::Abs,
            Unary::Clamp(..) => Unary::Clamp(low, high),
        })
    }
}

#[inline(always)]
pub fn flag(argument: &'static str, value: i32) -> Result<bool, Detail> {
    if matches!(value, 0 | 1) { Ok(value == 1) } else { Err(bad_enum(argument, value)) }
}
