//! Matrix-vector products and grids, at a microcontroller's size, in cache and beyond it.

use kernlet::{Indexing, linspace, meshgrid, meshgrid_backward, mv, mv_backward, reference};

use crate::common::inputs::Array;
use crate::common::{Race, race};

pub fn run() {
    for shape @ [rows, columns] in [[5, 100], [16, 16], [64, 64], [256, 256], [4096, 4096]] {
        let (a, x, y) =
            (Array::<f32>::random(&shape), Array::random(&[columns]), Array::random(&[rows]));
        let (a, x, y) = (a.view(), x.view(), y.view());
        race!(format!("mv {rows}x{columns}"), Array::zeros(&[rows]), |out| mv(
            a,
            x,
            out.view_mut()
        ));
        race!(format!("mv transposed {rows}x{columns}"), Array::zeros(&[columns]), |out| mv(
            a.transpose(),
            y,
            out.view_mut()
        ));
        race!(
            format!("mv_backward {rows}x{columns}"),
            (Array::zeros(&shape), Array::zeros(&[columns])),
            |out| mv_backward(a, x, y, Some(out.0.view_mut()), Some(out.1.view_mut()))
        );
    }
    for shape @ [rows, columns] in [[8, 12], [100, 200], [3000, 3000]] {
        let (axes, grid) =
            (shape.map(|len| Array::<f32>::random(&[len])), Array::<f32>::random(&shape));
        let (axes, grid) = (&axes.each_ref().map(Array::view), grid.view());
        race!(
            format!("meshgrid {rows}x{columns}"),
            [(); 2].map(|()| Array::zeros(&shape)),
            |out| meshgrid(axes, Indexing::Ij, &mut out.each_mut().map(Array::view_mut))
        );
        for (which, len) in shape.into_iter().enumerate() {
            race!(
                format!("meshgrid_backward {which} {rows}x{columns}"),
                Array::zeros(&[len]),
                |out| meshgrid_backward(which, Indexing::Ij, grid, out.view_mut())
            );
        }
        race!(format!("linspace {}", rows * columns), Array::zeros(&[rows * columns]), |out| {
            linspace(0.0f32, 1.0, out.view_mut())
        });
    }
}
