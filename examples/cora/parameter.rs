//! Weights and their gradients, and how DGL's are saved.

use std::path::{Path, PathBuf};

use kernlet::{Backend, copy};

use crate::common::array::Array;
use crate::common::{Result, npy};

/// A matrix is held as (inputs, outputs), so that sparse features pick contiguous rows.
pub struct Parameter {
    pub value: Array<f32>,
    pub grad: Array<f32>,
    path: PathBuf,
    is_saved_transposed: bool,
}

impl Parameter {
    pub fn new(value: Array<f32>) -> Self {
        Self {
            grad: Array::zeros(&value.shape),
            value,
            path: PathBuf::new(),
            is_saved_transposed: false,
        }
    }

    /// The gradient under `grad/`, beside the file that this came from.
    pub fn saved_gradient(&self) -> Result<(PathBuf, Array<f32>)> {
        let path = self.path.with_file_name("grad").join(self.path.file_name().unwrap_or_default());
        let shape = self.value.shape.iter().copied().map(Some).collect();
        read(&path, shape, self.is_saved_transposed).map(|gradient| (path, gradient))
    }
}

/// The files of one layer, and the widths that they must have.
#[derive(Clone, Copy)]
pub struct Saved<'a> {
    pub folder: &'a Path,
    pub layer: usize,
    pub inputs: usize,
    pub outputs: Option<usize>,
}

impl Saved<'_> {
    pub fn array(self, name: &str, shape: &[Option<usize>]) -> Result<Parameter> {
        self.load(name, shape.to_vec(), false)
    }

    /// The weight of a PyTorch `Linear`, which is saved as (outputs, inputs).
    pub fn linear(self, name: &str) -> Result<Parameter> {
        self.load(name, vec![Some(self.inputs), self.outputs], true)
    }

    pub fn path(self, name: &str) -> PathBuf {
        self.folder.join(format!("layer{}.{name}.npy", self.layer))
    }

    fn load(
        self,
        name: &str,
        shape: Vec<Option<usize>>,
        is_saved_transposed: bool,
    ) -> Result<Parameter> {
        let path = self.path(name);
        let value = read(&path, shape, is_saved_transposed)?;
        Ok(Parameter { path, is_saved_transposed, ..Parameter::new(value) })
    }
}

fn read(
    path: &Path,
    mut shape: Vec<Option<usize>>,
    is_saved_transposed: bool,
) -> Result<Array<f32>> {
    if !is_saved_transposed {
        return npy::floats(path, &shape);
    }
    shape.reverse();
    let saved = npy::floats(path, &shape)?;
    let mut turned = Array::zeros(saved.view().transpose().shape());
    copy(Backend::detect(), saved.view().transpose(), turned.view_mut())?;
    Ok(turned)
}
