//! What the admin API says when it says no.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tickhost_wire::{Close, CloseCode};

use crate::{DeployError, OpenError, StoreError};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct ApiError {
    status: u16,
    code: String,
    pub message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl ToString) -> Self {
        Self { status: status.as_u16(), code: code.into(), message: message.to_string() }
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "invalid", message)
    }

    /// Also for a thing that the token may not know of.
    pub fn missing(what: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", format!("there is no such {what}"))
    }

    pub fn forbidden(message: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }

    pub fn conflict(message: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, "conflict", message)
    }

    /// The request was fine, and the game wasn't.
    pub fn refused(message: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "refused", message)
    }

    pub fn unavailable(message: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message)
    }

    pub fn quota(name: &str, limit: usize) -> Self {
        Close::new(CloseCode::QUOTA, format!("a quota is used up: {name} is {limit}")).into()
    }

    /// The cause may name the host's files, so only the operator's log gets it.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(target: "tickhost", "an admin request failed: {cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "the server failed; its log says why")
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Conflict | StoreError::Fenced => Self::conflict(format!("{error}; try again")),
            StoreError::Unreachable(_) => Self::unavailable(crate::fleet::cut_off().reason),
            _ => Self::internal(error),
        }
    }
}

impl From<Close> for ApiError {
    fn from(Close { code, reason }: Close) -> Self {
        match code {
            CloseCode::QUOTA => Self::new(StatusCode::TOO_MANY_REQUESTS, "quota", reason),
            CloseCode::RESTARTING => Self::unavailable(reason),
            CloseCode::ELSEWHERE => Self::conflict("the room has just gone to another host; try again"),
            _ => Self::conflict(reason),
        }
    }
}

impl From<OpenError> for ApiError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Refused(close) => close.into(),
            OpenError::Restore(crate::RestoreError::Store(error)) => error.into(),
            other => Self::refused(other),
        }
    }
}

impl From<DeployError> for ApiError {
    fn from(error: DeployError) -> Self {
        match error {
            DeployError::Plan(error) => Self::new(StatusCode::CONFLICT, "data-loss", error),
            DeployError::Start(OpenError::Refused(close)) => close.into(),
            other => Self::refused(other),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = json!({"error": {"code": self.code, "message": self.message}}).to_string();
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        (status, challenge, [(header::CONTENT_TYPE, "application/json")], body).into_response()
    }
}
