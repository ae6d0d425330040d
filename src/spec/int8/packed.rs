//! The stored form of an int8 layer, which every core reads. docs/int8.md has its table.
//!
//! Its numbers are checked when it is packed. A call checks the header and the length, and so
//! stays within its buffers whatever the rest holds.

use pulp::bytemuck::{try_cast_slice, try_cast_slice_mut};

use super::{check, is_scale};
use crate::Error;
use crate::error::{check_domain, check_len};
use crate::view::Quantization;

/// "KL", and version 1.
const FORMAT: i32 = 0x4b4c_0001;
const HEADER: usize = 6;
const MOST_EXPONENT: i32 = 13;

/// The words of a packed layer. A size that cannot exist gives `usize::MAX`.
pub const fn packed_len(inputs: usize, outputs: usize) -> usize {
    let per_group = inputs.div_ceil(4).saturating_mul(4).saturating_add(9);
    outputs.div_ceil(4).saturating_mul(per_group).saturating_add(HEADER)
}

/// A layer as TFLite stores it, for [`pack`](crate::compact::int8::pack).
#[derive(Clone, Copy, Debug)]
pub struct Layer<'a> {
    /// The width of a row of the input.
    pub inputs: usize,
    /// A row of `inputs` for each output, with a zero point of 0.
    pub weights: &'a [i8],
    /// The scale of each output's weights.
    pub scales: &'a [f32],
    /// For each output, in steps of the input's scale times that of its weights.
    pub bias: Option<&'a [i32]>,
    /// Of the rows that the layer takes.
    pub input: Quantization,
    /// Of those that it writes.
    pub output: Quantization,
    /// The least and the greatest result. ReLU raises the first to the output's zero point.
    pub clamp: [i8; 2],
}

/// Each array has an entry for each output, and zeros up to a multiple of four.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub inputs: usize,
    /// Rows of `inputs`, each padded with zeros to a multiple of four. At least 36 bytes follow them.
    pub weights: *const i8,
    /// With the input's zero point folded in.
    pub bias: &'a [i32],
    pub multipliers: *const i32,
    pub exponents: *const i8,
    pub output: Quantization,
    pub clamp: [i8; 2],
}

impl<'a> Packed<'a> {
    #[inline(always)]
    pub fn open(
        words: &'a [i32],
        [inputs, outputs]: [usize; 2],
        input: Quantization,
    ) -> Result<Self, Error> {
        check_len("packed", packed_len(inputs, outputs), words.len())?;
        let refusal =
            Error::OutOfDomain { operand: "packed", domain: "a layer of these widths and scales" };
        let Some((&[FORMAT, own_inputs, own_outputs, in_scale, out_scale, bytes], rest)) =
            words.split_first_chunk()
        else {
            return Err(refusal);
        };
        let ([in_zero, out_zero, low, high], padded) =
            (bytes.to_le_bytes().map(|byte| byte as i8), outputs.next_multiple_of(4));
        let fits = own_inputs as usize == inputs && own_outputs as usize == outputs && low <= high;
        let is_own =
            in_scale as u32 == input.scale.to_bits() && i32::from(in_zero) == input.zero_point;
        let first = inputs.div_ceil(4).wrapping_mul(padded);
        let bias = rest
            .get(first..)
            .and_then(|rest| rest.get(..padded))
            .filter(|_| fits && is_own)
            .ok_or(refusal)?;
        let after = |arrays: usize| rest.as_ptr().wrapping_add(first + arrays * padded);
        let output =
            Quantization { scale: f32::from_bits(out_scale as u32), zero_point: out_zero.into() };
        let (multipliers, exponents) = (after(1), after(2).cast());
        Ok(Self {
            inputs,
            weights: rest.as_ptr().cast(),
            bias,
            multipliers,
            exponents,
            output,
            clamp: [low, high],
        })
    }
}

impl Layer<'_> {
    /// The weights, folded bias, multiplier and exponent of an output.
    fn output(&self, at: usize) -> Result<(&[i8], i32, i32, i8), Error> {
        let row = self
            .weights
            .get(at * self.inputs..)
            .and_then(|rest| rest.get(..self.inputs))
            .unwrap_or(&[]);
        let total =
            |term: fn(i64) -> i64| row.iter().map(|&weight| term(weight.into())).sum::<i64>();
        let bias = i64::from(*self.bias.and_then(|all| all.get(at)).unwrap_or(&0));
        let bias = bias - i64::from(self.input.zero_point) * total(|weight| weight);
        let is_small = bias.abs() + 128 * total(i64::abs) < 1 << 30;
        check_domain(is_small, "weights", "such that no sum can reach 2^30")?;
        let scale = *self.scales.get(at).unwrap_or(&0.0);
        check_domain(is_scale(scale), "scales", "positive and normal")?;
        let (multiplier, exponent) = multiplier([self.input.scale, scale, self.output.scale]);
        check_domain(
            exponent <= MOST_EXPONENT,
            "scales",
            "under 8192 of the output's, times the input's",
        )?;
        Ok(if exponent < -31 {
            (row, bias as i32, 0, 0)
        } else {
            (row, bias as i32, multiplier, exponent as i8)
        })
    }

    pub(crate) fn pack(&self, packed: &mut [i32]) -> Result<(), Error> {
        let (inputs, outputs, [low, high]) = (self.inputs, self.scales.len(), self.clamp);
        let zeros = [check("input", self.input)?, check("output", self.output)?];
        check_domain(low <= high, "clamp", "in order")?;
        check_len("weights", inputs.saturating_mul(outputs), self.weights.len())?;
        check_len("bias", outputs, self.bias.map_or(outputs, <[i32]>::len))?;
        check_len("packed", packed_len(inputs, outputs), packed.len())?;
        (0..outputs).try_for_each(|at| self.output(at).map(drop))?;

        let bytes = i32::from_le_bytes([zeros[0] as u8, zeros[1] as u8, low as u8, high as u8]);
        let scales = [self.input.scale, self.output.scale].map(|scale| scale.to_bits() as i32);
        let header = [FORMAT, inputs as i32, outputs as i32, scales[0], scales[1], bytes];
        packed
            .iter_mut()
            .zip(header.into_iter().chain(core::iter::repeat(0)))
            .for_each(|(word, new)| *word = new);
        let (stride, padded) = (inputs.next_multiple_of(4), outputs.next_multiple_of(4));
        let mut put = |at: usize, values: &[i8]| {
            let all = try_cast_slice_mut::<_, i8>(packed).unwrap_or_default();
            all.iter_mut()
                .skip(4 * HEADER + at)
                .zip(values)
                .for_each(|(byte, &value)| *byte = value);
        };
        for at in 0..outputs {
            let (row, bias, multiplier, exponent) = self.output(at)?;
            put(at * stride, row);
            for (array, word) in [bias, multiplier].iter().enumerate() {
                let bytes = try_cast_slice(core::slice::from_ref(word)).unwrap_or_default();
                put((stride + 4 * array) * padded + 4 * at, bytes);
            }
            put((stride + 8) * padded + at, &[exponent]);
        }
        Ok(())
    }
}

/// `a · b / c` as a multiplier from 2³⁰ to 2³¹ and an exponent. TFLite works that out in `f64`, whose
/// routines would cost a microcontroller kilobytes, so this rounds to 53 bits by hand.
fn multiplier(scales: [f32; 3]) -> (i32, i32) {
    let mantissa = |at: usize| u64::from(scales[at].to_bits() & 0x7f_ffff | 0x80_0000);
    let (a, b, c) = (mantissa(0), mantissa(1), mantissa(2));
    let exponents = scales.map(|scale| (scale.to_bits() >> 23) as i32);
    let wide = (a * b) << 16;
    let quotient = ((wide / c) << 20) + ((wide % c) << 20) / c;
    let rounded = |value: u64, bits: u32| {
        let extra = value.checked_ilog2().unwrap_or(0).saturating_sub(bits - 1).max(1);
        (((value >> (extra - 1)) + 1) >> 1) << extra
    };
    let nearest = rounded(rounded(quotient, 53), 31);
    let top = 63 - (nearest | 1).leading_zeros();
    (
        (nearest >> top.saturating_sub(30)) as i32,
        top as i32 + exponents[0] + exponents[1] - exponents[2] - 185,
    )
}
