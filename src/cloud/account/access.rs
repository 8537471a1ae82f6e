//! Plans the credential that the controller is to hold, and the service account behind it.

use super::objects::{Account, AccountObject};
use super::other_credentials::OtherCredentials;
use super::trial::{is_rejection, try_out};
use crate::change::{Action, Error, Mode, Record, Refusal};
use crate::cloud::options::Context;
use crate::cloud::records::{compare, subject, unknown};
use crate::cluster::{self, Cluster};
use crate::juju::Credential;
use crate::normalize::Path;

/// The plan for the credential, and for the service account behind it.
pub struct Access {
    pub record: Record,
    /// With a blank token if that is yet to come from `secret`.
    pub wanted: Credential,
    pub account: Option<Account>,
    pub parts: Vec<AccountObject>,
    pub secret: Option<AccountObject>,
    /// The account's other tokens. Those that nobody else holds are revoked once the
    /// controller has the new one.
    pub stale: Vec<AccountObject>,
}

/// What the controller holds for the cloud.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub credential: Option<&'a Credential>,

    /// Whether the cloud's endpoint stays. A stored token is shown to no other.
    pub is_for_this_cluster: bool,
}

/// What the cluster makes of the stored token.
#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    NotTried,
    Works,
    LacksRights,
    Unknown,
}

impl Access {
    /// Reads and compares.
    pub async fn plan(context: Context<'_>, stored: Stored<'_>) -> Result<Self, Error> {
        let mut access = match context.cluster {
            Some(cluster) if !context.options.skip_service_account => {
                Self::by_account(context, cluster, stored)
                    .await
                    .unwrap_or_else(|error| {
                        let cause = format!("cannot read its service account: {error}");
                        Self::unknown(context, Refusal::Unreadable(cause))
                    })
            }
            _ => Self::by_kubeconfig(context, stored).await?,
        };
        if stored.credential.is_some_and(|stored| stored.is_redacted) {
            let cause = "Juju 4 cannot read it back, since you have a credential of the same name \
                         on another cloud; rename that one";
            if context.mode == Mode::Verify {
                return Ok(Self::unknown(context, Refusal::Unreadable(cause.into())));
            }
            access.record.warn([cause.into()]);
        }
        Ok(access)
    }

    /// The plan for a credential that cannot be read.
    pub fn unknown(context: Context<'_>, cause: Refusal) -> Self {
        let blank = Self::new(context, Credential::default(), None);
        Self {
            record: unknown(blank.record.subject.clone(), cause),
            ..blank
        }
    }

    /// Marks the credential as wrong in a way that no write of ours would mend.
    pub fn fail(&mut self, cause: String) {
        if self.record.action == Action::InSync {
            self.record.action = Action::Update;
        }
        self.record.refusal = Some(Refusal::CredentialRejected(cause));
    }

    fn new(context: Context<'_>, wanted: Credential, stored: Option<&Credential>) -> Self {
        let is_secret = |path: &Path| {
            let mut attributes = stored
                .into_iter()
                .chain([&wanted])
                .flat_map(|credential| credential.attrs.keys());
            attributes.any(|key| path.ends_with_field(key) && Credential::is_secret(key))
        };
        let record = compare(
            subject("Credential", &context.options.name),
            &wanted.outline(),
            stored.map(Credential::outline).as_ref(),
            is_secret,
        );
        Self {
            record,
            account: wanted.account(),
            wanted,
            parts: Vec::new(),
            secret: None,
            stale: Vec::new(),
        }
    }

    async fn by_kubeconfig(context: Context<'_>, stored: Stored<'_>) -> Result<Self, Error> {
        let wanted = Credential::in_kubeconfig(context.kubeconfig)?;
        let mut access = Self::new(context, wanted, stored.credential);
        access.record.warn(access.wanted.expiry().map(|time| {
            format!(
                "its token expires at {time}, and Juju never renews one; a service account's \
                 token lasts"
            )
        }));
        let is_changing = access.record.action.writes() || !stored.is_for_this_cluster;
        if context.cluster.is_none() && context.mode != Mode::Verify {
            let warning =
                "it is untested, since these flags do not contact the cluster; verify tries it";
            access.record.warn(is_changing.then(|| warning.into()));
            return Ok(access);
        }
        match try_out(context, &access.wanted).await {
            Ok(()) => {}
            Err(error) if is_rejection(&error) => access.fail(format!("it does not work: {error}")),
            Err(error) if context.cluster.is_none() => {
                access.record.warn([format!("it is untested: {error}")]);
            }
            Err(error) => {
                let cause = Refusal::Unreadable(error.to_string());
                access.record = unknown(access.record.subject, cause);
            }
        }
        Ok(access)
    }

    async fn by_account(
        context: Context<'_>,
        cluster: &Cluster,
        stored: Stored<'_>,
    ) -> Result<Self, cluster::Error> {
        let own = Account::derived(context.session, &context.options.name);
        let token = stored.credential.and_then(Credential::token);
        let named = stored.credential.and_then(Credential::account);
        let mut account = named.unwrap_or(own.clone());
        let mut parts = account.parts(cluster).await?;
        let mut secrets = account.secrets(cluster, token).await?;
        let verdict = try_stored_token(context, stored, &secrets).await?;
        let may_keep_token = !context.options.rotate;

        // An account with another id is one that `juju add-k8s` made.
        let works_as_it_is = account != own && verdict == Verdict::Works && may_keep_token;
        if works_as_it_is {
            parts.clear();
        } else if account != own && can_serve(&parts, verdict) {
            parts.retain(|part| !part.is_foreign());
        } else if account != own {
            account = own.clone();
            parts = account.parts(cluster).await?;
            secrets = account.secrets(cluster, token).await?;
        }
        let has_history = !secrets.is_empty() || (has_service_account(&parts) && token.is_some());
        let is_in_a_secret = secrets.iter().any(|secret| secret.holds(token));
        let is_recognized = matches!(verdict, Verdict::Works | Verdict::LacksRights);
        let keeps_token = works_as_it_is || (may_keep_token && is_recognized && is_in_a_secret);

        secrets.retain(|secret| match secret.holds(token) {
            true => !keeps_token,
            // If the token in use is in no Secret, no rotation of ours was cut off.
            false if works_as_it_is && !is_in_a_secret => false,
            false => !secret.is_foreign() || (account != own && secret.name() == account.name()),
        });
        let mut stale = revoke_unless_held(context, &account, secrets).await;

        let kept = if keeps_token { token } else { None };
        let mut access = Self::new(
            context,
            Credential::for_account(&account, kept.unwrap_or_default()),
            stored.credential,
        );
        if !keeps_token {
            // A token that nobody holds is one that a cut-off run made.
            let is_unused =
                |secret: &AccountObject| secret.record.action.deletes() && !secret.holds(token);
            access.secret = Some(match stale.iter().position(is_unused) {
                Some(position) if may_keep_token => stale.swap_remove(position).into_reuse(),
                _ => {
                    account
                        .new_secret(cluster, has_history, context.secret_suffix)
                        .await?
                }
            });
            if matches!(verdict, Verdict::LacksRights | Verdict::Unknown) {
                access
                    .record
                    .notes
                    .push("the stored token no longer works".into());
            }
        }
        if !keeps_token || parts.iter().any(|part| part.record.action.writes()) {
            parts.iter_mut().for_each(AccountObject::refuse_if_foreign);
        }
        Ok(Self {
            parts,
            stale,
            ..access
        })
    }
}

async fn try_stored_token(
    context: Context<'_>,
    stored: Stored<'_>,
    secrets: &[AccountObject],
) -> Result<Verdict, cluster::Error> {
    let Some(credential) = stored.credential else {
        return Ok(Verdict::NotTried);
    };
    let token = credential.token();
    let is_for_here =
        stored.is_for_this_cluster || secrets.iter().any(|secret| secret.holds(token));
    if token.is_none() || credential.account().is_none() || !is_for_here {
        return Ok(Verdict::NotTried);
    }
    match try_out(context, credential).await {
        Ok(()) => Ok(Verdict::Works),
        Err(error) if error.is_forbidden() => Ok(Verdict::LacksRights),
        Err(error) if error.is_unauthorized() => Ok(Verdict::Unknown),
        Err(error) => Err(error),
    }
}

fn has_service_account(parts: &[AccountObject]) -> bool {
    parts
        .iter()
        .any(|part| part.record.subject.kind == "ServiceAccount" && part.live.is_some())
}

/// Whether an account can be used with no change to what others made of it.
fn can_serve(parts: &[AccountObject], verdict: Verdict) -> bool {
    let was_changed = |part: &AccountObject| part.is_foreign() && part.record.action.writes();
    has_service_account(parts) && (verdict == Verdict::Works || !parts.iter().any(was_changed))
}

async fn revoke_unless_held(
    context: Context<'_>,
    account: &Account,
    secrets: Vec<AccountObject>,
) -> Vec<AccountObject> {
    if secrets.is_empty() {
        return secrets;
    }
    let Context {
        session, options, ..
    } = context;
    let others = OtherCredentials::read(session, &options.name).await;
    let reason_to_keep = |token: &str| match &others {
        Ok(others) if session.is_superuser => others.holders_of(account, token),
        Ok(_) => Some("only a superuser can see who else holds it".into()),
        Err(error) => Some(format!("it is not known who else holds it ({error})")),
    };
    let plan = |secret: AccountObject| match secret.live_token().as_deref().and_then(reason_to_keep)
    {
        Some(reason) => secret.into_kept(format!(
            "its token is not revoked, since {reason}; to revoke it all the same, delete this \
             Secret"
        )),
        None => secret.into_deletion(),
    };
    secrets.into_iter().map(plan).collect()
}
