//! The numeric domains by name. A new one is a file in `domains`, and a line at the end of this.

use quod_logic::Symbol;

use super::domains::*;
use super::{Bounds, Fact, Numeric, Row, Space, Test, Value};
use crate::numbers::Range;
use crate::{Domain, Widening};

/// Defines methods that call those of whichever domain a part is.
macro_rules! forward {
    ($kinds:tt $($name:ident $signature:tt $(-> $result:ty)?;)*) => {
        $(forward!(@method $kinds $name $signature $(-> $result)?);)*
    };
    (@method $kinds:tt $name:ident ($own:ty $(, $argument:ident: $type:ty)*) $(-> $result:ty)?) => {
        pub(super) fn $name(self: $own $(, $argument: $type)*) $(-> $result)? {
            forward!(@call $kinds self $name ($($argument),*))
        }
    };
    (@call [$($kind:ident)*] $part:ident $name:ident $arguments:tt) => {
        match $part {
            $(Part::$kind(part) => part.$name $arguments,)*
        }
    };
}

macro_rules! catalogue {
    ($($name:literal => $kind:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum DomainName {
            $($kind,)*
        }

        impl DomainName {
            pub const ALL: &[DomainName] = &[$(DomainName::$kind,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(DomainName::$kind => $name,)*
                }
            }
        }

        /// A value of one of the domains. The methods that take two expect the same domain.
        #[derive(Clone)]
        pub(super) enum Part {
            $($kind($kind),)*
        }

        impl Part {
            pub(super) fn any(name: DomainName) -> Part {
                match name {
                    $(DomainName::$kind => Part::$kind($kind::default()),)*
                }
            }

            pub(super) fn meet(&mut self, other: &Part) -> Option<()> {
                pairwise!([$($kind)*] self.meet(other))
            }

            forward! {
                [$($kind)*]
                forget(&mut Self, space: &Space, symbol: Symbol);
                assign(&mut Self, space: &Space, symbol: Symbol, value: &Value, bounds: Bounds<'_>);
                facts(&Self, space: &Space, facts: &mut Vec<Fact>);
                range(&Self, space: &Space, symbol: Symbol) -> Option<Range>;
                restrict(&mut Self, space: &Space, symbol: Symbol, range: Range) -> Option<()>;
                assume(&mut Self, space: &Space, test: &Test, bounds: Bounds<'_>) -> Option<()>;
                maximum(&Self, space: &Space, form: &Row, bounds: Bounds<'_>) -> i128;
                equations(&Self, space: &Space, symbol: Symbol, found: &mut Vec<Row>);
                neighbours(&Self, space: &Space, symbol: Symbol, found: &mut Vec<Symbol>);
            }
        }

        impl Domain for Part {
            fn is_within(&self, other: &Part) -> bool {
                pairwise!([$($kind)*] self.is_within(other))
            }

            fn join(&mut self, other: Part) {
                pairwise!([$($kind)*] self.join(other))
            }

            fn widen(&mut self, other: &Part, how: Widening<'_>) -> bool {
                pairwise!([$($kind)*] self.widen(other, how))
            }

            fn narrow(&mut self, other: Part) -> bool {
                pairwise!([$($kind)*] self.narrow(other))
            }
        }
    };
}

macro_rules! pairwise {
    ([$($kind:ident)*] $own:ident.$name:ident($other:ident)) => {
        match ($own, $other) {
            $((Part::$kind(own), Part::$kind(other)) => own.$name(other),)*
            _ => unreachable!("the states of one analysis have the same domains"),
        }
    };
    ([$($kind:ident)*] $own:ident.$name:ident($other:ident, $more:ident)) => {
        match ($own, $other) {
            $((Part::$kind(own), Part::$kind(other)) => own.$name(other, $more),)*
            _ => unreachable!("the states of one analysis have the same domains"),
        }
    };
}

impl DomainName {
    /// The domains of the full product. Ranges stand for constants, intervals and congruences,
    /// whose reduced product they are.
    pub const PRODUCT: &[DomainName] =
        &[Self::Ranges, Self::Sets, Self::Octagons, Self::Affine, Self::Guards];
}

catalogue! {
    "constants" => Constants,
    "sets" => Sets,
    "intervals" => Intervals,
    "congruences" => Congruences,
    "ranges" => Ranges,
    "octagons" => Octagons,
    "affine" => Affine,
    "guards" => Guards,
}
