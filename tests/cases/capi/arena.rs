//! The arguments of one C call, in one arena, and a model of the boundary's checks.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use kernlet::{Backend, Error, View, ViewMut};

use crate::cases::views::Descriptor;
use crate::cases::{Element, Outcome, Palette, Source, Tensor, shapes};

const ARENA_BYTES: usize = 1 << 15;

/// `kl_view_*` and `kl_view_mut_*`.
#[repr(C)]
pub struct RawView {
    data: *mut u8,
    len: usize,
    offset: usize,
    ndim: usize,
    shape: *const usize,
    strides: *const isize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// Written, with contents that mean nothing.
    Scratch,
}

/// What is wrong with an argument's pointers.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    NullData,
    MisalignedData,
    NullShape,
    MisalignedDescriptor,
}

struct Argument {
    access: Access,
    /// Whether it is passed as a view, rather than as a pointer and a length.
    is_view: bool,
    /// Whether it must stay as it is, because a graph has been built in it.
    is_fixed: bool,
    size: usize,
    /// Where its buffer starts in the arena, in elements, and how many it holds.
    start: usize,
    len: usize,
    descriptor: Descriptor,
    fault: Option<Fault>,
}

impl Argument {
    /// The bytes of its span, unless the boundary must refuse it.
    fn bytes(&self) -> Option<std::ops::Range<usize>> {
        let is_faulty = match self.fault {
            Some(Fault::NullData | Fault::MisalignedData) => self.len > 0,
            Some(Fault::NullShape) => !self.descriptor.shape.is_empty(),
            Some(Fault::MisalignedDescriptor) => true,
            None => false,
        };
        let span = self.descriptor.span(self.len).filter(|_| !is_faulty)?;
        (self.access == Access::Read || self.descriptor.is_distinct())
            .then(|| (self.start + span.start) * self.size..(self.start + span.end) * self.size)
    }
}

/// Names an argument of a [`Call`].
#[derive(Clone, Copy)]
pub struct Arg(usize);

pub struct Call<'a, 'b> {
    pub source: &'a mut Source<'b>,
    arena: Vec<u64>,
    used: usize,
    arguments: Vec<Argument>,
    /// False once an enum or a graph has been spoilt.
    pub is_well_formed: bool,
}

impl<'a, 'b> Call<'a, 'b> {
    pub fn new(source: &'a mut Source<'b>) -> Self {
        let arena = vec![0; ARENA_BYTES / 8];
        Self { source, arena, used: 0, arguments: Vec::new(), is_well_formed: true }
    }

    pub fn length(&mut self) -> usize {
        if self.source.one_in(24) { 0 } else { self.source.pick(&[1, 2, 3, 4, 5, 9]) }
    }

    /// One of `values`, and which; or now and then a value that no enum has.
    pub fn choice(&mut self, values: &[i32]) -> (i32, usize) {
        let which = self.source.below(values.len());
        if !self.source.one_in(40) {
            return (values[which], which);
        }
        self.is_well_formed = false;
        (self.source.pick(&[-1, 9, 0xff, values[which] + 0x40, i32::MAX, i32::MIN]), which)
    }

    pub fn input<T: Element>(&mut self, shape: &[usize]) -> Arg {
        let shape = shapes::around(self.source, shape);
        let tensor = Tensor::<T>::input(self.source, &shape, Palette::SmallIntegers);
        self.place(&tensor, Access::Read, true)
    }

    pub fn output<T: Element>(&mut self, shape: &[usize]) -> Arg {
        let tensor = Tensor::<T>::output_around(self.source, shape);
        let tensor = tensor.filled(self.source, Palette::SmallIntegers);
        self.place(&tensor, Access::Write, true)
    }

    /// An output that is sometimes left out.
    pub fn optional<T: Element>(&mut self, shape: &[usize]) -> Option<Arg> {
        (!self.source.one_in(4)).then(|| self.output::<T>(shape))
    }

    pub fn array<T: Element>(&mut self, values: &[T], access: Access) -> Arg {
        self.place(&Tensor::new(&[values.len()], values), access, false)
    }

    /// Space that the caller fills at once, and that the call then reads.
    pub fn fixed<T: Element>(&mut self, len: usize) -> *mut T {
        let Arg(number) = self.array(&vec![T::CANARY; len], Access::Read);
        self.arguments[number].is_fixed = true;
        self.arena.as_mut_ptr().cast::<T>().wrapping_add(self.arguments[number].start)
    }

    /// Ends the last array `count` elements sooner, so that other arguments may meet those.
    pub fn release(&mut self, count: usize) {
        let last = self.arguments.last_mut().unwrap();
        last.len -= count;
        last.descriptor.shape = vec![last.len];
    }

    pub fn place<T: Element>(&mut self, tensor: &Tensor<T>, access: Access, is_view: bool) -> Arg {
        let (size, Tensor { data, shape, strides, offset }) = (size_of::<T>(), tensor.clone());
        let (mut start, mut len) = (self.used.div_ceil(size), data.len());
        self.used = (start + len) * size;
        assert!(self.used <= ARENA_BYTES);
        // SAFETY: the arena is aligned for every element type, and has room.
        unsafe { self.arena.as_mut_ptr().cast::<T>().add(start).copy_from(data.as_ptr(), len) };
        let mut descriptor = Descriptor { shape, strides, offset };
        if is_view && self.source.one_in(3) {
            // Only spans count, so a buffer may be the whole arena.
            descriptor.offset += std::mem::take(&mut start);
            len = ARENA_BYTES / size;
        }
        let (is_fixed, fault) = (false, None);
        self.arguments.push(Argument {
            access,
            is_view,
            is_fixed,
            size,
            start,
            len,
            descriptor,
            fault,
        });
        Arg(self.arguments.len() - 1)
    }

    fn spoil(&mut self) {
        let (source, count) = (&mut *self.source, self.arguments.len());
        let argument = &mut self.arguments[source.below(count)];
        match source.below(8) {
            _ if argument.is_fixed => {}
            0..=2 if argument.len * argument.size < ARENA_BYTES => {
                argument.start = source.below(self.used / argument.size - argument.len + 1);
            }
            3 => argument.fault = Some(source.pick(&[Fault::NullData, Fault::MisalignedData])),
            _ if !argument.is_view => {}
            4 => {
                argument.fault = Some(source.pick(&[Fault::NullShape, Fault::MisalignedDescriptor]))
            }
            5 => {
                argument.descriptor.shape.resize(9, 1);
                argument.descriptor.strides.resize(9, 0);
            }
            _ => {
                let before = argument.descriptor.clone();
                argument.descriptor.spoil(source);
                // A vast broadcast may be valid, but would take for ever.
                if argument.bytes().is_some() && argument.descriptor.count() > 1 << 16 {
                    argument.descriptor = before;
                }
            }
        }
    }

    fn passes_the_boundary(&self) -> bool {
        let spans: Option<Vec<_>> =
            self.arguments.iter().map(|a| Some((a.bytes()?, a.access))).collect();
        let Some(spans) = spans.filter(|_| self.is_well_formed) else { return false };
        spans.iter().enumerate().all(|(at, (a, a_access))| {
            spans[..at].iter().all(|(b, b_access)| {
                let only_read = (*a_access, *b_access) == (Access::Read, Access::Read);
                only_read || a.is_empty() || b.is_empty() || a.end <= b.start || b.end <= a.start
            })
        })
    }

    /// Runs `in_c` on the arena and, if the boundary should let it through, `in_rust` on a copy.
    /// The two must give the same verdict and, scratch aside, leave the same arena.
    pub fn check(
        mut self,
        name: &str,
        in_c: impl FnOnce(&Pointers) -> i32,
        in_rust: impl FnOnce(&Borrows) -> Result<(), Error>,
    ) -> Outcome {
        let is_spoilt = self.source.one_in(4);
        if is_spoilt {
            self.spoil();
        }
        let mut expected = self.arena.clone();
        // A spoilt view may read any bits as floats, and the sums of those depend on the order.
        let backend = is_spoilt.then(Backend::detect);
        let borrows =
            Borrows { backend, arguments: &self.arguments, arena: expected.as_mut_ptr().cast() };
        let verdict = self.passes_the_boundary().then(|| in_rust(&borrows));
        let pointers = Pointers::new(&self.arguments, self.arena.as_mut_ptr().cast());
        let status = in_c(&pointers);
        let label: Vec<_> =
            self.arguments.iter().map(|a| (a.start, a.len, &a.descriptor, a.fault)).collect();
        assert_eq!(
            status == 0,
            verdict == Some(Ok(())),
            "{name}: {status}, {verdict:?}, {label:?}"
        );

        let bytes =
            |words: &[u64]| words.iter().flat_map(|word| word.to_ne_bytes()).collect::<Vec<_>>();
        if self.arena != expected {
            let (mut actual, mut expected) = (bytes(&self.arena), bytes(&expected));
            for scratch in
                self.arguments.iter().filter(|a| a.access == Access::Scratch && verdict.is_some())
            {
                actual[scratch.bytes().unwrap()].fill(0);
                expected[scratch.bytes().unwrap()].fill(0);
            }
            for output in self
                .arguments
                .iter()
                .filter(|a| a.access == Access::Write && a.is_view && status == 0)
            {
                // A sum need not keep the sign of a zero.
                let (span, size) = (output.bytes().unwrap(), output.size);
                for (got, wanted) in
                    actual[span.clone()].chunks_mut(size).zip(expected[span].chunks(size))
                {
                    if as_float(got) == 0.0 && as_float(wanted) == 0.0 {
                        got.copy_from_slice(wanted);
                    }
                }
            }
            let differing = actual.iter().zip(&expected).position(|(a, b)| a != b);
            assert_eq!(differing, None, "{name}: {status}, {label:?}");
        }
        let written = self.arguments.iter().filter(|a| a.access == Access::Write);
        match status {
            0 => Outcome::of_work(written.map(|a| a.descriptor.count() as usize).sum()),
            _ => Outcome::Refused,
        }
    }
}

fn as_float(bytes: &[u8]) -> f64 {
    match bytes.try_into() {
        Ok(narrow) => f32::from_ne_bytes(narrow).into(),
        Err(_) => bytes.try_into().map_or(f64::MAX, f64::from_ne_bytes),
    }
}

/// The arguments as C passes them.
pub struct Pointers<'a> {
    arguments: &'a [Argument],
    views: Vec<RawView>,
}

impl<'a> Pointers<'a> {
    fn new(arguments: &'a [Argument], arena: *mut u8) -> Self {
        let raw = |argument: &Argument| {
            let Descriptor { shape, strides, offset } = &argument.descriptor;
            let data = arena.wrapping_add(argument.start * argument.size);
            let is_row_major = shape.len() == 1 && strides[..] == [1];
            RawView {
                data: match argument.fault {
                    Some(Fault::NullData) => null_mut(),
                    Some(Fault::MisalignedData) => data.wrapping_add(1),
                    _ => data,
                },
                len: argument.len,
                offset: *offset,
                ndim: shape.len(),
                shape: if argument.fault == Some(Fault::NullShape) {
                    null()
                } else {
                    shape.as_ptr()
                },
                strides: if is_row_major { null() } else { strides.as_ptr() },
            }
        };
        Self { arguments, views: arguments.iter().map(raw).collect() }
    }

    pub fn view(&self, arg: impl Into<Option<Arg>>) -> *const RawView {
        let Some(Arg(number)) = arg.into() else { return null() };
        let is_misaligned = self.arguments[number].fault == Some(Fault::MisalignedDescriptor);
        self.views.as_ptr().wrapping_add(number).wrapping_byte_add(is_misaligned.into())
    }

    /// Arguments that were added one after another, as an array of views.
    pub fn views(&self, args: &[Arg]) -> *const RawView {
        let is_misaligned = args.iter().any(|&arg| !self.view(arg).is_aligned());
        self.views.as_ptr().wrapping_add(args[0].0).wrapping_byte_add(is_misaligned.into())
    }

    pub fn data(&self, Arg(number): Arg) -> *mut c_void {
        self.views[number].data.cast()
    }
}

/// The arguments as Rust takes them. They have passed the boundary, so written spans are apart.
pub struct Borrows<'a> {
    /// What to compare with: the reference, or the backend that C uses.
    pub backend: Option<Backend>,
    arguments: &'a [Argument],
    arena: *mut u8,
}

impl Borrows<'_> {
    fn span<T>(&self, Arg(number): Arg) -> (*mut [T], &Descriptor, usize) {
        let Argument { start, len, descriptor, .. } = &self.arguments[number];
        let span = descriptor.span(*len).unwrap();
        let first = self.arena.cast::<T>().wrapping_add(start + span.start);
        let offset = descriptor.offset.wrapping_sub(span.start);
        (std::ptr::slice_from_raw_parts_mut(first, span.len()), descriptor, offset)
    }

    pub fn slice<T>(&self, arg: Arg) -> &[T] {
        // SAFETY: the span lies in the arena, and no written one meets it.
        unsafe { &*self.span(arg).0 }
    }

    #[allow(clippy::mut_from_ref, reason = "each argument is borrowed once")]
    pub fn slice_mut<T>(&self, arg: Arg) -> &mut [T] {
        // SAFETY: the span lies in the arena, and no other meets it.
        unsafe { &mut *self.span(arg).0 }
    }

    pub fn view<T>(&self, arg: Arg) -> View<'_, T> {
        let (_, Descriptor { shape, strides, .. }, offset) = self.span::<T>(arg);
        View::with_strides(self.slice(arg), shape, strides, offset).unwrap()
    }

    pub fn view_mut<T>(&self, arg: Arg) -> ViewMut<'_, T> {
        let (_, Descriptor { shape, strides, .. }, offset) = self.span::<T>(arg);
        ViewMut::with_strides(self.slice_mut(arg), shape, strides, offset).unwrap()
    }
}
