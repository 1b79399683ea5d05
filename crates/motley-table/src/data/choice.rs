//! A macro for enums that are parsed from and displayed as option names.

/// The error returned when a string matches none of the accepted values of a setting.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("“{input}” is not one of: {choices}")]
pub struct UnknownChoice {
    #[doc(hidden)]
    pub input: String,
    #[doc(hidden)]
    pub choices: String,
}

/// Declares an enum whose variants are chosen by name, with `ALL`, `Display` and `FromStr`.
#[macro_export]
macro_rules! choices {
    ($(#[$doc:meta])* $choice:ident { $($(#[$about:meta])* $variant:ident = $name:literal $(| $alias:literal)*,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $choice {
            $(#[doc = concat!("`", $name, "`.")] $(#[$about])* $variant,)+
        }

        impl $choice {
            /// All variants, in display order.
            pub const ALL: &[Self] = &[$(Self::$variant),+];
        }

        impl std::fmt::Display for $choice {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)+
                })
            }
        }

        impl std::str::FromStr for $choice {
            type Err = $crate::data::UnknownChoice;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                match text.to_lowercase().as_str() {
                    $($name $(| $alias)* => Ok(Self::$variant),)+
                    _ => Err(Self::Err { input: text.to_owned(), choices: [$($name),+].join(", ") }),
                }
            }
        }
    };
}
