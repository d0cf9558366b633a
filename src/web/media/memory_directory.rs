//! Serves files from memory through tower-http's `ServeDir`, which negotiates the content encoding
//! and handles conditional and range requests.
//!
//! `leptos_axum` has a similar backend, but its feature also embeds the files in debug builds, where
//! `make dev` needs them read from disk.

use std::future::{Ready, ready};
use std::io::{self, Cursor, SeekFrom};
use std::path::PathBuf;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::SystemTime;

use axum::body::{Body, Bytes};
use axum::extract::Request;
use axum::response::Response;
use tokio::io::{AsyncRead, AsyncSeek, ReadBuf};
use tower_http::services::ServeDir;
use tower_http::services::fs::{Backend, File, Metadata};

use crate::base::error::Result;

/// Each slow client holds copies of a few chunks.
const CHUNK_BYTES: usize = 16 << 10;

/// Looks a file up by its name. Its precompressed variants are `NAME.br` and `NAME.gz`.
#[derive(Clone, Copy)]
pub struct MemoryDirectory(pub fn(&str) -> Option<MemoryFile>);

impl MemoryDirectory {
    /// Serves the file that the last segment of the request's path names.
    pub async fn serve(self, request: Request) -> Result<Response> {
        let mut service = ServeDir::with_backend("", self)
            .precompressed_br()
            .precompressed_gzip()
            .with_buf_chunk_size(CHUNK_BYTES);
        Ok(service.try_call(request).await?.map(Body::new))
    }
}

impl Backend for MemoryDirectory {
    type File = MemoryFile;
    type Metadata = MemoryFile;
    type OpenFuture = Ready<io::Result<MemoryFile>>;
    type MetadataFuture = Ready<io::Result<MemoryFile>>;

    fn open(&self, path: PathBuf) -> Self::OpenFuture {
        let name = path.file_name().and_then(|name| name.to_str());
        ready(name.and_then(self.0).ok_or(io::ErrorKind::NotFound.into()))
    }

    fn metadata(&self, path: PathBuf) -> Self::MetadataFuture {
        self.open(path)
    }
}

#[derive(Clone)]
pub struct MemoryFile {
    content: Cursor<Bytes>,
    modified_at: SystemTime,
}

impl MemoryFile {
    pub fn new(content: Bytes, modified_at: SystemTime) -> Self {
        Self { content: Cursor::new(content), modified_at }
    }
}

impl Metadata for MemoryFile {
    fn is_dir(&self) -> bool {
        false
    }

    fn modified(&self) -> io::Result<SystemTime> {
        Ok(self.modified_at)
    }

    fn len(&self) -> u64 {
        self.content.get_ref().len() as u64
    }
}

impl File for MemoryFile {
    type Metadata = Self;
    type MetadataFuture<'a> = Ready<io::Result<Self>>;

    fn metadata(&self) -> Self::MetadataFuture<'_> {
        ready(Ok(self.clone()))
    }
}

impl AsyncRead for MemoryFile {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.content).poll_read(context, buffer)
    }
}

impl AsyncSeek for MemoryFile {
    fn start_seek(mut self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        Pin::new(&mut self.content).start_seek(position)
    }

    fn poll_complete(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<u64>> {
        Pin::new(&mut self.content).poll_complete(context)
    }
}
