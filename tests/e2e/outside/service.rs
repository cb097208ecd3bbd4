//! A studio's service, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::thread::JoinHandle;

use crate::served::PATIENCE;

pub struct Service {
    pub address: String,
    /// Each request, in lower case.
    requests: Receiver<String>,
    stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

fn read(stream: &TcpStream) -> Option<String> {
    let (mut reader, mut text) = (BufReader::new(stream), String::new());
    while !text.ends_with("\r\n\r\n") {
        reader.read_line(&mut text).ok().filter(|&count| count > 0)?;
    }
    let length = text.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_string(&mut text).ok()?;
    Some(text.to_lowercase())
}

impl Service {
    pub fn start() -> Self {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let (address, stopped) =
            (listener.local_addr().unwrap().to_string(), Arc::new(AtomicBool::new(false)));
        let (stops, mut stalled) = (stopped.clone(), Vec::new());
        let thread = std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten().take_while(|_| !stops.load(Ordering::SeqCst)) {
                let Some(request) = read(&stream) else { continue };
                let (status, body) = match request.split(' ').nth(1).unwrap() {
                    "/api/stall" => ("", String::new()),
                    "/api/big" => ("200 OK", "x".repeat(5000)),
                    "/api/away" => ("302 Found\r\nlocation: /secret", "go".into()),
                    "/api/cut" => ("200 OK\r\ntransfer-encoding: chunked", "5\r\nab".into()),
                    path => ("200 OK", path.into()),
                };
                _ = sender.send(request);
                let length = if status.contains("chunked") {
                    String::new()
                } else {
                    format!("content-length: {}\r\n", body.len())
                };
                match status {
                    "" => stalled.push(stream),
                    _ => _ = write!(stream, "HTTP/1.1 {status}\r\n{length}connection: close\r\n\r\n{body}"),
                }
            }
        });
        Self { address, requests, stopped, thread: Some(thread) }
    }

    /// `shop` is patient, and `hasty` isn't.
    pub fn toml(&self) -> String {
        let url = format!("url = 'http://{}/api/'", self.address);
        format!(
            "[shop]\n{url}\nheaders = {{ authorization = 'Bearer ${{SHOP_TOKEN}}' }}\ntimeout_ms = 600_000\n\
             max_response_bytes = 1000\n[hasty]\n{url}\ntimeout_ms = 300\n"
        )
    }

    pub fn next_request(&self) -> String {
        self.requests.recv_timeout(PATIENCE).unwrap()
    }

    pub fn requests_so_far(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }

    /// Its port then refuses connections.
    pub fn stop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.stopped.store(true, Ordering::SeqCst);
            _ = TcpStream::connect(&self.address);
            _ = thread.join();
        }
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.stop();
    }
}
