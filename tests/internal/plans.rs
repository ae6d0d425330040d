//! What plans choose, and that they refuse a mismatch even if no rule of `spec` came first.

use crate::micro::parts::{Axis, Cut, Features, Walk};
use crate::plan::*;
use crate::spec::{Derivative, Op, Operand, Over, Target};
use crate::view::Layout;
use crate::{Backend, Graph, Reduce, View, ViewMut, run};

fn dense(shape: &[usize]) -> Layout {
    Layout::row_major(shape, shape.iter().product()).unwrap()
}

fn machines() -> impl Iterator<Item = Machine> {
    Backend::available().map(Machine::of::<f32>)
}

#[test]
fn a_broadcast_row_makes_two_loops_of_three_axes() {
    for machine in machines() {
        let (out, row, walk) = (dense(&[4, 5, 64]), dense(&[64]), &mut Walk::new());
        let plan = MapPlan::new(machine, (1, false), [&out, &row], walk);
        assert_eq!(plan, Ok(Some(MapPlan { backend: machine.backend, is_staged: false })));
        assert_eq!(*walk.run(), Axis { len: 64, strides: [1, 1] });
        assert_eq!(*walk.rows(), Axis { len: 20, strides: [64, 0] });
    }
}

#[test]
fn gaps_go_to_scalar_code_unless_the_function_fuses() {
    let (out, gaps) = (dense(&[64]), dense(&[64, 2]).select(1, 0).unwrap());
    for machine in machines() {
        let plan = |fuses| MapPlan::new(machine, (1, fuses), [&out, &gaps], &mut Walk::new());
        assert_eq!(plan(false), Ok(Some(MapPlan { backend: Backend::SCALAR, is_staged: false })));
        let is_staged = machine.lanes() > 1;
        let backend = machine.if_lanes(is_staged).backend;
        assert_eq!(plan(true), Ok(Some(MapPlan { backend, is_staged })));
    }
}

#[test]
fn a_matrix_is_read_along_its_contiguous_axis() {
    let (a, x, y) = (dense(&[3, 5]), dense(&[5]), dense(&[3]));
    let sweep = |plan: MatVecPlan| Sweep::choose(plan.a_steps, plan.x_step);
    assert_eq!(MatVecPlan::new(&a, false, &x, &y).map(sweep), Ok(Sweep::Rows));
    assert_eq!(MatVecPlan::new(&a, true, &y, &x).map(sweep), Ok(Sweep::Columns));
}

#[test]
fn a_scalar_on_the_left_changes_places() {
    let graph = Graph::from_csr(2, &[0, 3], &[0, 1, 1]).unwrap();
    let (scalars, rows, out) = (dense(&[2, 1]), dense(&[3, 64]), dense(&[1, 64]));
    let operands = [(Target::Src, &scalars), (Target::Edge, &rows)];
    for machine in machines() {
        let (kind, features) = ((Op::Sub, Reduce::Sum), &mut Features::new());
        let plan = GspmmPlan::new(machine, &graph, kind, operands, (&out, None), features);
        let plan = plan.unwrap().unwrap();
        assert_eq!((plan.op, plan.is_swapped, plan.cut), (Op::SubFrom, true, Cut::Scaled));
        assert_eq!(*features.run(), Axis { len: 64, strides: [1, 0, 1, 0] });
    }
}

#[test]
fn views_that_do_not_fit_get_no_plan() {
    let (machine, graph) =
        (Machine::of::<f32>(Backend::detect()), Graph::from_csr(3, &[0, 2], &[0, 2]).unwrap());
    let (one, two, none) = (dense(&[1]), dense(&[2]), dense(&[0]));
    let (short, features) = ([(Target::Src, &two); 2], &mut Features::new());
    let (kind, views) = ((Derivative::One, None), [short[0]; 4]);
    let errors = [
        MapPlan::new(machine, (1, false), [&two, &none], &mut Walk::new()).err(),
        GspmmPlan::new(machine, &graph, (Op::Copy, Reduce::Sum), short, (&one, None), features)
            .err(),
        EdgeMapPlan::new(machine, &graph, Op::Add, short, &two, features).err(),
        DotPlan::new(machine, &graph, short, &two, features).err(),
        GradientPlan::new(machine, &graph, kind, &views, &[], &mut Walk::new()).err(),
        plan_groups(Over::Axis(0), [&two, &one], &mut Walk::new()).err(),
        plan_sum_except(&one, 0, &two, &mut Walk::new()).err(),
    ];
    assert_eq!(errors, [Some(ShapeMismatch); 7]);
}

/// Segments have no array of sources, so no index may be read for an operand on them.
#[test]
fn a_dot_without_terms_follows_no_index() {
    let (graph, mut data) = (Graph::segments(&[0, 2], 2).unwrap(), [7.0f32; 2]);
    let (empty, mut out) =
        (View::new(&[], &[0, 0]).unwrap(), ViewMut::new(&mut data, &[2, 1]).unwrap());
    let operands = Operand::pair([Target::Src; 2], [&empty; 2]);
    assert_eq!(run::gsddmm::dot(Backend::detect(), &graph, operands, &mut out), Ok(()));
    assert_eq!(data, [0.0; 2]);
}
