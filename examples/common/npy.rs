//! Reads NumPy's `.npy` files. Every error starts with the file's path.

use std::path::Path;

use npyz::{Deserialize, NpyFile, Order};

use super::Result;
use super::array::Array;

pub const MASK: &str = "is a mask, expected ids; save numpy.flatnonzero of it";

/// Integers below `bound`. A `None` in `shape` stands for any length.
pub fn indices(path: &Path, shape: &[Option<usize>], bound: usize) -> Result<Array<u32>> {
    read(path, shape, |file| {
        let wide: Vec<i64> = match type_code(&file).as_str() {
            "i8" => file.into_vec()?,
            "i4" => widened::<i32, _>(file)?,
            "u4" => widened::<u32, _>(file)?,
            "b1" => return Err(MASK.into()),
            other => return Err(format!("holds {other}, expected int64, int32 or uint32").into()),
        };
        let index = |value: i64| match u32::try_from(value) {
            Ok(index) if (index as usize) < bound => Ok(index),
            _ => Err(format!("holds {value}, outside 0..{bound}").into()),
        };
        wide.into_iter().map(index).collect()
    })
}

/// As [`indices`], for float32 or float64.
pub fn floats(path: &Path, shape: &[Option<usize>]) -> Result<Array<f32>> {
    read(path, shape, |file| match type_code(&file).as_str() {
        "f4" => Ok(file.into_vec()?),
        "f8" => Ok(file.into_vec::<f64>()?.into_iter().map(|value| value as f32).collect()),
        other => Err(format!("holds {other}, expected float32 or float64").into()),
    })
}

fn read<T: Copy>(
    path: &Path,
    expected: &[Option<usize>],
    elements: impl Fn(NpyFile<&[u8]>) -> Result<Vec<T>>,
) -> Result<Array<T>> {
    let load = || -> Result<Array<T>> {
        let bytes = std::fs::read(path)?;
        let file = NpyFile::new(&bytes[..]).map_err(|error| format!("not a .npy file: {error}"))?;
        let shape: Vec<_> = file.shape().iter().map(|&len| len as usize).collect();
        let fits =
            |(&len, wanted): (&usize, &Option<usize>)| wanted.is_none_or(|wanted| wanted == len);
        if shape.len() != expected.len() || !shape.iter().zip(expected).all(fits) {
            let wanted: Vec<_> =
                expected.iter().map(|len| len.map_or("N".into(), |len| len.to_string())).collect();
            return Err(format!("has shape {shape:?}, expected [{}]", wanted.join(", ")).into());
        }
        if shape.iter().fold(1usize, |count, &len| count.saturating_mul(len)) > bytes.len() {
            return Err(format!("is too short for its shape, {shape:?}").into());
        }
        let is_column_major = file.order() == Order::Fortran;
        let stored = elements(file)?;
        let data = if is_column_major { row_major(&stored, &shape) } else { stored };
        Ok(Array { shape, data })
    };
    load().map_err(|error| {
        let cause = match error.downcast_ref::<std::io::Error>().map(std::io::Error::kind) {
            Some(std::io::ErrorKind::UnexpectedEof) => "ends before its last element".into(),
            _ => error.to_string(),
        };
        format!("{}: {}", path.display(), cause.lines().next().unwrap_or_default()).into()
    })
}

/// NumPy's code for the element type, without its byte order.
fn type_code(file: &NpyFile<&[u8]>) -> String {
    file.dtype().descr().trim_matches(['\'', '<', '>', '|']).into()
}

fn widened<Stored: Deserialize, T: From<Stored>>(file: NpyFile<&[u8]>) -> Result<Vec<T>> {
    Ok(file.into_vec::<Stored>()?.into_iter().map(T::from).collect())
}

/// NumPy saves a transposed array, such as `pairs.T`, in column-major order.
fn row_major<T: Copy>(stored: &[T], shape: &[usize]) -> Vec<T> {
    let position = |mut flat: usize| {
        shape.iter().rev().fold(0, |position, &len| {
            let index = flat % len;
            flat /= len;
            position * len + index
        })
    };
    (0..stored.len()).map(|flat| stored[position(flat)]).collect()
}
