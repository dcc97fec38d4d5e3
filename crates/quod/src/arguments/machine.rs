//! The options that say which machine the C is for, and which compiler preprocesses it.

use std::ffi::OsString;

use clap::{Args, ValueEnum};
use quod_c::{Device, SyntaxOptions, Target};

use crate::cross;
use crate::exit::Error;
use crate::project::Unit;

#[derive(Args)]
pub struct MachineArguments {
    /// The widths of int, long and pointers, on x86 [default: LP64]
    #[arg(long, value_name = "MODEL", ignore_case = true)]
    data_model: Option<DataModel>,

    /// Such as i386-linux-gnu, arm-none-eabi, mips-linux-gnu or avr [default: the TRIPLE of a --cc TRIPLE-gcc, or x86_64-linux-gnu]
    #[arg(long, value_name = "TRIPLE", value_parser = triple)]
    target: Option<Target>,

    /// The compiler that preprocesses [default: cc; for another target TRIPLE-gcc, or else clang]
    #[arg(long, value_name = "COMPILER")]
    cc: Option<OsString>,

    /// The processor, as in -mcpu=cortex-m4, -mthumb, -mbig-endian or -mmcu=atmega328p
    #[arg(short = 'm', value_name = "OPTION")]
    processor: Vec<String>,

    /// One of -funsigned-char, -fsigned-char, -fshort-enums and -fno-short-enums
    #[arg(short = 'f', value_name = "OPTION")]
    layout: Vec<String>,

    /// Device memory: a read there gives any value, and a write is allowed
    #[arg(long, value_name = "ADDRESS:SIZE", value_delimiter = ',', value_parser = device)]
    mmio: Vec<Device>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "UPPER")]
enum DataModel {
    Ilp32,
    Lp64,
}

impl MachineArguments {
    /// The target that the user chose, if any.
    pub fn target(&self) -> Option<Target> {
        let of_model = self
            .data_model
            .map(|it| if it == DataModel::Ilp32 { Target::ILP32 } else { Target::LP64 });
        let of_compiler = || Target::named(cross::triple_of(self.cc.as_ref()?.to_str()?)?);
        self.target.clone().or(of_model).or_else(|| of_compiler().filter(|it| !it.is_x86()))
    }

    /// `unit` says how the project's build compiles the file.
    pub fn syntax(&self, unit: Option<&Unit>) -> Result<SyntaxOptions, Error> {
        let of_build = || Target::named(unit?.target.as_ref()?);
        let mut target = self.target().or_else(of_build).unwrap_or(Target::LP64);
        let width =
            self.data_model.map(|it| if it == DataModel::Ilp32 { (32, 32) } else { (32, 64) });
        if width.is_some_and(|it| it != (target.int_bits(), target.pointer_bits())) {
            return Err(Error::input("`--target` and `--data-model` disagree", "give only one"));
        }
        let cc = self.cc.clone().unwrap_or_else(|| cross::compiler_for(&target));
        let mut flags = Vec::new();
        if !target.is_x86() && cross::is_clang(&cc) {
            // In place of gcc, it must choose as gcc would, and do without a C library.
            target.has_short_enums &= self.cc.is_none();
            flags.extend(target.has_short_enums.then(|| "-fshort-enums".into()));
            flags.extend(self.cc.is_none().then(|| "-ffreestanding".into()));
            flags.push(format!("--target={}", target.triple));
        }
        let processor = self.processor.iter().map(|it| format!("-m{it}"));
        let given = processor.chain(self.layout.iter().map(|it| format!("-f{it}")));
        for flag in unit.into_iter().flat_map(|it| it.machine_flags.clone()).chain(given) {
            let cause = format!("Quod does not model `{flag}` for {}", target.triple);
            target = target.with_flag(&flag).ok_or_else(|| {
                Error::input(cause, "see `-m`, `-f` and `--target` in `quod check --help`")
            })?;
            flags.push(flag);
        }
        Ok(SyntaxOptions { cc, machine_flags: flags, ..SyntaxOptions::new(target) })
    }

    pub fn devices(&self, target: &Target) -> Result<Vec<Device>, Error> {
        let is_outside = |it: &&Device| {
            u128::from(it.address) + u128::from(it.size) > 1 << target.pointer_bits()
        };
        match self.mmio.iter().find(is_outside) {
            Some(device) => Err(Error::input(
                format!("{device} is outside the addresses of {}", target.triple),
                "check `--mmio` and `--target`",
            )),
            None => Ok(self.mmio.clone()),
        }
    }
}

fn triple(text: &str) -> Result<Target, String> {
    Target::named(text)
        .ok_or_else(|| format!("the targets are {}", Target::ALL.map(|it| it.triple).join(", ")))
}

fn device(text: &str) -> Result<Device, &'static str> {
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    let device = text.split_once(':').and_then(|(address, size)| {
        Some(Device { address: number(address)?, size: number(size)? })
    });
    device
        .filter(|it| it.address > 0 && it.size > 0)
        .ok_or("give an address and a size in bytes, neither of them zero, as in 0x40000000:0x1000")
}
