//! What a `kl_graph` holds.

use core::mem::MaybeUninit;
use core::ops::Range;
use core::slice::from_raw_parts;

use super::{Argument, Claims, Refusal, Status, claim_bytes, peek_one};
use crate::Graph;

/// `kl_graph`: the arrays of a whole, checked graph, and the rows that it stands for.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RawGraph {
    /// A digest of the other fields, which tells a filled graph from zeroed or stray memory.
    seal: usize,
    num_src: usize,
    num_dst: usize,
    num_edges: usize,
    indptr: *const u32,
    src: *const u32,
    /// Null if ids are positions.
    edge_id: *const u32,
    begin: usize,
    end: usize,
    reserved: [usize; 3],
}

impl RawGraph {
    pub fn new(whole: &Graph) -> Self {
        let raw = Self {
            num_src: whole.num_src(),
            num_dst: whole.num_dst(),
            num_edges: whole.num_edges(),
            indptr: whole.indptr().as_ptr(),
            src: whole.sources().as_ptr(),
            edge_id: whole.edge_ids().map_or(core::ptr::null(), <[u32]>::as_ptr),
            ..Self::default()
        };
        raw.with_rows(0..whole.num_dst())
    }

    /// `rows` count from this graph's first, and must lie within it.
    pub fn with_rows(mut self, rows: Range<usize>) -> Self {
        (self.begin, self.end) = (self.begin + rows.start, self.begin + rows.end);
        Self { seal: self.digest(), ..self }
    }

    /// The graph at `raw`, if it is sealed and `admit` takes each of its arrays.
    ///
    /// # Safety
    /// - The C contract.
    /// - Nothing is borrowed mutably yet, and nothing that meets an admitted array will be.
    #[inline(always)]
    pub unsafe fn open<'a>(
        raw: *const Self,
        mut admit: impl FnMut(*const u32, usize) -> Result<(), Status>,
    ) -> Result<Graph<'a>, Status> {
        // SAFETY: nothing is borrowed mutably yet.
        let raw = unsafe { peek_one(raw) }?;
        if raw.seal != raw.digest() {
            return Err(Status::BadGraph);
        }
        let has_ids = !raw.edge_id.is_null();
        let arrays =
            [(raw.indptr, raw.num_dst + 1), (raw.src, raw.num_edges), (raw.edge_id, raw.num_edges)];
        for &(first, len) in &arrays[..2 + usize::from(has_ids)] {
            admit(first, len)?;
        }
        // SAFETY: the seal shows that these are the slices of one whole graph and some of its rows,
        // and the caller keeps them unchanged.
        unsafe {
            let indptr = from_raw_parts(raw.indptr.add(raw.begin), raw.end - raw.begin + 1);
            let ids = has_ids.then(|| from_raw_parts(raw.edge_id, raw.num_edges));
            Ok(Graph::reassembled(
                [raw.num_src, raw.num_dst],
                [indptr, from_raw_parts(raw.src, raw.num_edges)],
                ids,
            ))
        }
    }

    /// A change to any one field changes it.
    fn digest(&self) -> usize {
        let mix = |digest: usize, field: usize| digest.rotate_left(5) ^ field;
        let counts = mix(mix(mix(0x6b6c_6772, self.num_src), self.num_dst), self.num_edges);
        let arrays =
            mix(mix(mix(counts, self.indptr.addr()), self.src.addr()), self.edge_id.addr());
        mix(mix(arrays, self.begin), self.end)
    }
}

impl<E: Refusal> Argument<E> for *const RawGraph {
    type Held = Graph<'static>;
    type Borrowed<'a> = &'a Graph<'static>;

    #[inline(never)]
    unsafe fn claim(
        self,
        held: &mut MaybeUninit<Self::Held>,
        claims: &mut Claims,
    ) -> Result<(), E> {
        // The seal shows that these were slices, so their pointers need no second check.
        let claim = |first: *const u32, len| claim_bytes(claims, first.addr(), len * 4, false);
        // SAFETY: nothing is borrowed yet, and no argument that meets a claim will be borrowed mutably.
        held.write(unsafe { RawGraph::open(self, claim) }?);
        Ok(())
    }

    #[inline(always)]
    unsafe fn borrow(self, held: &mut MaybeUninit<Self::Held>) -> Self::Borrowed<'_> {
        // SAFETY: `claim` has filled it.
        unsafe { held.assume_init_ref() }
    }
}
