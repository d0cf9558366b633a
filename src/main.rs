/// Markedly faster than the system's allocator for many small, short-lived requests.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // By default, freed memory is kept for seconds, which adds some 50 MB to a large site's peak.
    // SAFETY: this only stores a number, in milliseconds, and no other thread has been started.
    unsafe { mimalloc::sys::mi_option_set_default(mimalloc::sys::mi_option_purge_delay, 50) };
    hotboard::cli::run()
}
