pub fn tiers<'t>(_: &'t crate::Task<'t>) -> impl Iterator<Item = Vec<quod_ir::Inferred>> {
    std::iter::empty()
}
