//! Room that is kept on the disk.
//!
//! Even reading the database takes some, so on a full disk no run could be reviewed or deleted
//! without it.

use crate::config::Home;
use paddock_core::Result;
use paddock_store::Store;
use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

const RESERVE_BYTES: u64 = 1 << 20;

pub(crate) async fn open_store(home: &Home) -> Result<Store> {
    let reserve = home.data.join("reserve");
    match Store::open(&home.database()).await {
        Ok(store) => {
            if !reserve.exists() && set_aside(&reserve).is_err() {
                let _ = fs::remove_file(&reserve);
            }
            Ok(store)
        }
        Err(_) if fs::remove_file(&reserve).is_ok() => Store::open(&home.database()).await,
        Err(problem) => Err(problem),
    }
}

/// Writes twice as much first, so that the reserve never takes the last of the room.
fn set_aside(reserve: &Path) -> io::Result<()> {
    let mut file = File::create(reserve)?;
    io::copy(&mut io::repeat(1).take(2 * RESERVE_BYTES), &mut file)?;
    file.set_len(RESERVE_BYTES)
}
