//! Macros for the stored formats, whose names must stay the same when the code's types are renamed.

/// Declares the stored twin of an enum, with the word for each variant and conversions both ways.
macro_rules! frozen_enum {
    ($stored:ident for $own:ident { $($variant:ident = $word:literal),* $(,)? } $(else $rest:ident)?) => {
        #[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
        pub enum $stored {
            $(#[serde(rename = $word)] $variant,)*
        }

        impl From<$stored> for $own {
            fn from(stored: $stored) -> $own {
                match stored { $($stored::$variant => $own::$variant,)* }
            }
        }

        impl From<$own> for $stored {
            fn from(own: $own) -> $stored {
                match own {
                    $($own::$variant => $stored::$variant,)*
                    $(_ => $stored::$rest,)?
                }
            }
        }
    };
}
pub(crate) use frozen_enum;

/// Declares the stored twin of a struct whose fields convert one by one, with conversions both ways.
macro_rules! frozen_struct {
    ($stored:ident for $own:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? } $(and $($rest:ident: $value:expr),*)?) => {
        #[derive(Debug, serde::Serialize, serde::Deserialize)]
        pub struct $stored {
            $($(#[$attribute])* $field: $type,)*
        }

        impl From<$stored> for $own {
            fn from(stored: $stored) -> $own {
                $own { $($field: stored.$field.into(),)* $($($rest: $value,)*)? }
            }
        }

        impl From<$own> for $stored {
            fn from(own: $own) -> $stored {
                $stored { $($field: own.$field.into(),)* }
            }
        }
    };
}
pub(crate) use frozen_struct;
