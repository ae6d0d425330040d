//! From one generic function to its C symbols. No table joins them, so the linker drops unused ones.

/// Exports each function as `kl_<name>_<types>` and `kl_<name>_<types>_detailed`, for every type
/// that its bounds allow. In its body, `E` is the [`Refusal`](super::Refusal) that `?` leads to.
macro_rules! export {
    ($($(#[$doc:meta])* fn $name:ident $(<$($param:ident: $bound:ident),+>)?
        ($($arg:ident: $type:ty),*) $body:block)*) => {$(
        /// # Safety
        /// - The C contract.
        #[inline(always)]
        unsafe fn $name<E: $crate::capi::boundary::Refusal, $($($param: $bound),+)?>($($arg: $type),*) -> Result<(), E> {
            $body
            Ok(())
        }
        symbols!([$name $($arg: $type),*] [] $($($param $bound)+)?);
    )*};
}

/// Picks a type for each parameter in turn, and then defines the two symbols.
macro_rules! symbols {
    ($function:tt $chosen:tt $param:ident Float $($rest:tt)*) => {
        symbols!(@ $function $chosen [$param $($rest)*] f32 f64);
    };
    ($function:tt $chosen:tt $param:ident Integer $($rest:tt)*) => {
        symbols!(@ $function $chosen [$param $($rest)*] i8 i16 i32 i64 u8 u16 u32 u64);
    };
    ($function:tt $chosen:tt $param:ident $number:ident $($rest:tt)*) => {
        symbols!($function $chosen $param Float $($rest)*);
        symbols!($function $chosen $param Integer $($rest)*);
    };
    (@ $function:tt [$($chosen:tt)*] [$param:ident $($rest:tt)*] $type:ident) => {
        symbols!($function [$($chosen)* $param $type] $($rest)*);
    };
    (@ $function:tt $chosen:tt $rest:tt $($type:ident)*) => {
        $(symbols!(@ $function $chosen $rest $type);)*
    };
    ([$name:ident $($arg:ident: $kind:ty),*] [$($param:ident $type:ident)*]) => {
        const _: () = {
            use $crate::capi::boundary::{Detail, RawDetail, Status};
            $(type $param = $type;)*
            #[cfg_attr(not(test), unsafe(export_name = concat!("kl_", stringify!($name), $("_", stringify!($type)),*)))]
            unsafe extern "C" fn plain($($arg: $kind),*) -> i32 {
                // SAFETY: the header passes the C contract on to its caller.
                let outcome = unsafe { self::$name::<Status, $($param),*>($($arg),*) };
                outcome.map_or_else(|status| status as i32, |()| 0)
            }
            #[cfg_attr(not(test), unsafe(export_name = concat!("kl_", stringify!($name), $("_", stringify!($type),)* "_detailed")))]
            unsafe extern "C" fn detailed($($arg: $kind,)* detail: *mut RawDetail) -> i32 {
                // SAFETY: as above, for `detail` too.
                unsafe { RawDetail::report(detail, || self::$name::<Detail, $($param),*>($($arg),*)) }
            }
        };
    };
}
