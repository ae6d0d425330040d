//! C's enums. Each family has its own range of values, so a swapped argument is refused.

use super::{Result, Status};
use crate::kernel::{Op, Target};
use crate::ops::gsddmm::Kind;
use crate::{Activation, Direction, Indexing, NanRank, RankMethod, RankOptions, Reduce, Stack};

macro_rules! enums {
    ($(fn $decode:ident -> $type:ty { $($name:ident = $value:literal => $meaning:expr,)* })*) => {
        $(
            #[inline]
            pub fn $decode(value: i32) -> Result<$type> {
                match value {
                    $($value => Ok($meaning),)*
                    _ => Err(Status::BadEnum),
                }
            }
        )*

        #[cfg(test)]
        pub const ALL: &[(&str, i32)] = &[$($((stringify!($name), $value),)*)*];
    };
}

/// Which of the two operands an op takes as its left and its right one.
pub type Sides = [usize; 2];

enums! {
    fn op -> (Kind, Sides) {
        KL_OP_ADD = 0x100 => (Kind::Map(Op::Add), [0, 1]),
        KL_OP_SUB = 0x101 => (Kind::Map(Op::Sub), [0, 1]),
        KL_OP_MUL = 0x102 => (Kind::Map(Op::Mul), [0, 1]),
        KL_OP_DIV = 0x103 => (Kind::Map(Op::Div), [0, 1]),
        KL_OP_COPY_LHS = 0x104 => (Kind::Map(Op::Copy), [0, 0]),
        KL_OP_COPY_RHS = 0x105 => (Kind::Map(Op::Copy), [1, 1]),
        KL_OP_DOT = 0x106 => (Kind::Dot, [0, 1]),
    }
    fn reduce -> Reduce {
        KL_REDUCE_SUM = 0x200 => Reduce::Sum,
        KL_REDUCE_MEAN = 0x201 => Reduce::Mean,
        KL_REDUCE_MIN = 0x202 => Reduce::Min,
        KL_REDUCE_MAX = 0x203 => Reduce::Max,
    }
    fn target -> Target {
        KL_ON_SRC = 0x300 => Target::Src,
        KL_ON_EDGE = 0x301 => Target::Edge,
        KL_ON_DST = 0x302 => Target::Dst,
    }
    fn indexing -> Indexing {
        KL_INDEXING_IJ = 0x400 => Indexing::Ij,
        KL_INDEXING_XY = 0x401 => Indexing::Xy,
    }
    fn rank_method -> RankMethod {
        KL_RANK_AVERAGE = 0 => RankMethod::Average,
        KL_RANK_MIN = 0x501 => RankMethod::Min,
        KL_RANK_MAX = 0x502 => RankMethod::Max,
        KL_RANK_FIRST = 0x503 => RankMethod::First,
        KL_RANK_DENSE = 0x504 => RankMethod::Dense,
    }
    fn nan_rank -> NanRank {
        KL_NAN_KEEP = 0 => NanRank::Keep,
        KL_NAN_TOP = 0x601 => NanRank::Top,
        KL_NAN_BOTTOM = 0x602 => NanRank::Bottom,
    }
    fn stack -> Stack {
        KL_STACK_FIRST = 0x700 => Stack::First,
        KL_STACK_LAST = 0x701 => Stack::Last,
    }
    fn adds -> bool {
        KL_GRAD_OVERWRITE = 0x800 => false,
        KL_GRAD_ADD = 0x801 => true,
    }
    fn activation_kind -> Activation<()> {
        KL_RELU = 0x900 => Activation::Relu,
        KL_LEAKY_RELU = 0x901 => Activation::LeakyRelu(()),
        KL_ELU = 0x902 => Activation::Elu(()),
        KL_SIGMOID = 0x903 => Activation::Sigmoid,
        KL_TANH = 0x904 => Activation::Tanh,
    }
}

pub fn arithmetic(value: i32) -> Result<Op> {
    match op(value)? {
        (Kind::Map(op), [0, 1]) => Ok(op),
        _ => Err(Status::BadEnum),
    }
}

#[inline]
pub fn activation<T>(value: i32, parameter: T) -> Result<Activation<T>> {
    Ok(match activation_kind(value)? {
        Activation::Relu => Activation::Relu,
        Activation::LeakyRelu(()) => Activation::LeakyRelu(parameter),
        Activation::Elu(()) => Activation::Elu(parameter),
        Activation::Sigmoid => Activation::Sigmoid,
        Activation::Tanh => Activation::Tanh,
    })
}

pub fn flag(value: i32) -> Result<bool> {
    if matches!(value, 0 | 1) { Ok(value == 1) } else { Err(Status::BadEnum) }
}

pub fn direction(descending: i32) -> Result<Direction> {
    Ok(if flag(descending)? { Direction::Descending } else { Direction::Ascending })
}

/// `kl_rank_options`.
#[repr(C)]
pub struct RawRankOptions {
    pub method: i32,
    pub nan: i32,
    pub descending: i32,
    pub pct: i32,
}

impl RawRankOptions {
    pub fn decode(&self) -> Result<RankOptions> {
        Ok(RankOptions {
            method: rank_method(self.method)?,
            nan: nan_rank(self.nan)?,
            direction: direction(self.descending)?,
            pct: flag(self.pct)?,
        })
    }
}
