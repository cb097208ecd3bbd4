//! One session.

use tickhost_schema::{EntityId, ErrorCode, Value};
use tickhost_wire::{ClientMessage, Hello, Mirror, Update};

use crate::socket::Socket;
use crate::{ClientError, RoomRequest};

/// How many updates [`Client::call`] keeps for [`Client::next`] before it stops waiting.
const MAX_HELD_UPDATES: usize = 1 << 20;

/// A session with a server.
///
/// Keep calling [`Client::next`]: the server closes a client that doesn't read. No method has a
/// time-out, so wrap them in `tokio::time::timeout` where you need one.
pub struct Client {
    /// Or why the session ended.
    socket: Result<Socket, ClientError>,
    mirror: Mirror,
    /// Applied to the mirror, and not yet handed out.
    held: Vec<Update>,
}

impl Client {
    /// Like [`Client::join`], with [`RoomRequest::any`].
    pub async fn connect(url: &str, hello: &Hello) -> Result<Self, ClientError> {
        Self::join(url, &RoomRequest::any(), hello).await
    }

    /// Joins a room, and returns once the mirror holds everything that the session can see. The first
    /// [`Client::next`] reports those entities as spawned.
    ///
    /// `url` is the game's, as `http://HOST:PORT/PATH` or `HOST:PORT/PATH`, where the path is optional.
    /// A `ws://` URL with a path is the WebSocket endpoint itself.
    pub async fn join(url: &str, request: &RoomRequest, hello: &Hello) -> Result<Self, ClientError> {
        let (socket, welcome) = Socket::join(url, request, hello).await?;
        let mirror = Mirror::new(&welcome)?;
        let mut client = Self { socket: Ok(socket), mirror, held: Vec::new() };
        while !client.mirror.is_synced() {
            client.read().await?;
        }
        Ok(client)
    }

    /// The world as of the last message. It stays readable after the session ends.
    pub fn mirror(&self) -> &Mirror {
        &self.mirror
    }

    /// Waits until something happens, and returns all that happened since the last call. When the
    /// session is over, this and every later call says why.
    ///
    /// The ids in the updates fit the mirror as it is now: changes from before an [`Update::Schema`] are
    /// left out, because the server sends every entity and datum again.
    ///
    /// It is cancel safe, so it can be a branch of `tokio::select!`.
    pub async fn next(&mut self) -> Result<Vec<Update>, ClientError> {
        while self.held.is_empty() {
            self.read().await?;
        }
        Ok(std::mem::take(&mut self.held))
    }

    /// Sends a command, aimed at the session's first entity of its target kind if it has one.
    ///
    /// Returns its sequence number. A reply or a refusal comes as an [`Update::Answer`] with that number.
    pub async fn send(&mut self, command: &str, payload: &Value) -> Result<u64, ClientError> {
        self.send_to(EntityId::NONE, command, payload).await
    }

    /// Like [`Client::send`], aimed at an entity that the session owns.
    pub async fn send_to(
        &mut self,
        target: EntityId,
        command: &str,
        payload: &Value,
    ) -> Result<u64, ClientError> {
        let (sequence, message) = self.mirror.command(command, target, payload)?;
        self.write(message).await?;
        Ok(sequence)
    }

    /// Sends a command that declares a reply, and waits for it. The mirror moves on meanwhile, and
    /// [`Client::next`] reports how.
    pub async fn call(&mut self, command: &str, payload: &Value) -> Result<Value, ClientError> {
        self.call_on(EntityId::NONE, command, payload).await
    }

    /// Like [`Client::call`], aimed at an entity that the session owns.
    pub async fn call_on(
        &mut self,
        target: EntityId,
        command: &str,
        payload: &Value,
    ) -> Result<Value, ClientError> {
        let schema = self.mirror.schema();
        if schema.command(schema.command_id(command)?)?.reply.is_none() {
            return Err(ErrorCode::INVALID
                .because(format!("{command} declares no reply; use `send`"))
                .into());
        }
        let asked = self.send_to(target, command, payload).await?;
        while self.held.len() < MAX_HELD_UPDATES {
            let before = self.held.len();
            self.read().await?;
            // A new schema shortens the list.
            let start = before.min(self.held.len());
            let is_answer =
                |update: &mut Update| matches!(update, Update::Answer { sequence, .. } if *sequence == asked);
            if let Some(Update::Answer { result, .. }) = self.held.extract_if(start.., is_answer).next() {
                return Ok(result?);
            }
        }
        let message =
            format!("{MAX_HELD_UPDATES} updates are unread, and {command} has no answer yet; call `next`");
        Err(ErrorCode::QUOTA.because(message).into())
    }

    /// Sends bytes to the game's `on-message`.
    pub async fn send_raw(&mut self, bytes: &[u8]) -> Result<(), ClientError> {
        self.write(ClientMessage::Raw(bytes.to_vec()).encode()).await
    }

    /// Leaves the game. Dropping a client also ends its session, but as a lost connection.
    pub async fn close(self) {
        if let Ok(socket) = self.socket {
            socket.close().await;
        }
    }

    fn socket(&mut self) -> Result<&mut Socket, ClientError> {
        self.socket.as_mut().map_err(|error| error.clone())
    }

    async fn read(&mut self) -> Result<(), ClientError> {
        let message = self.socket()?.receive().await;
        let updates = message.and_then(|message| Ok(self.mirror.apply(&message)?));
        let updates = updates.inspect_err(|error| self.socket = Err(error.clone()))?;
        if matches!(updates[..], [Update::Schema]) {
            self.forget_old_ids();
        }
        self.held.extend(updates);
        Ok(())
    }

    /// Under a new schema, the ids of fields and data in held updates would name something else.
    fn forget_old_ids(&mut self) {
        self.held.retain_mut(|update| match update {
            Update::Changed { fields, teleported, .. } => {
                fields.clear();
                *teleported
            }
            Update::Data(_) => false,
            _ => true,
        });
    }

    async fn write(&mut self, message: Vec<u8>) -> Result<(), ClientError> {
        if self.socket()?.send(message).await {
            return Ok(());
        }
        // The server's reason is behind whatever we haven't read.
        loop {
            self.read().await?;
        }
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct("Client");
        shown.field("session", &self.mirror.session()).field("tick", &self.mirror.tick());
        shown.field("ended", &self.socket.as_ref().err()).finish_non_exhaustive()
    }
}
