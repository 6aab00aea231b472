"""Checkpoint files from the Hugging Face Hub, through its client's cache, token and offline mode."""

import re
from pathlib import Path

from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils import logging

from harmonize.errors import HarmonizeError

_ADDRESS = re.compile(r"([^/@]+/[^/@]+)/?(?:@(.+))?")
_ADVICE = {
    401: "log in with `hf auth login`",
    403: "access is forbidden, so check that your token may read this repository",
    404: "check the address, and HF_ENDPOINT if it is set",
    429: "there were too many requests, so wait, or log in with `hf auth login` for a higher limit",
}


class NotOnHubError(HarmonizeError):
    """The repository has no such file, or none that was cached before the Hub went out of reach."""


def download(address: str, file_name: str) -> Path:
    """`address` is OWNER/REPO[@REVISION]."""
    match = _ADDRESS.fullmatch(address)
    if not match:
        raise HarmonizeError("bad_weights", f"hf://{address} is not of the form hf://OWNER/REPO[@REVISION]")
    failure = HarmonizeError
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # Its retries would each print a line.
    try:
        return Path(hf_hub_download(match[1], file_name, revision=match[2]))
    except errors.LocalEntryNotFoundError as error:
        why = _why_not_cached(error.__cause__)
        if not isinstance(error.__cause__, errors.HfHubHTTPError | errors.FileMetadataError):
            failure = NotOnHubError
    except errors.GatedRepoError:
        why = "the repository is gated; accept its terms and log in with `hf auth login`"
    except errors.RepositoryNotFoundError:
        why = "no such repository; if it is private, log in with `hf auth login`"
    except errors.RevisionNotFoundError:
        why = "no such revision"
    except errors.EntryNotFoundError:
        why = "the repository has no such file, so it holds no harmonize model of this kind"
        failure = NotOnHubError
    except errors.HfHubHTTPError as error:
        why = _why_refused(error)
    # The rest share no base class: ValueError for a bad name, OSError, and whatever its HTTP library raises.
    except Exception as error:
        why = str(error).strip().partition("\n")[0] or type(error).__name__
    finally:
        logging.set_verbosity(verbosity)
    raise failure("bad_weights", f"cannot get {file_name} from hf://{address}: {why}")


def _why_not_cached(cause: BaseException | None) -> str:
    """The client looks in its cache after any failure, and reports each as a file that is not there."""
    if isinstance(cause, errors.HfHubHTTPError):
        return _why_refused(cause)
    if isinstance(cause, errors.FileMetadataError):
        return "the answer is not a Hub's; check HF_ENDPOINT and any proxy"
    if isinstance(cause, errors.OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set and the file is not cached; run `harmonize weights pull` when online"
    return f"the Hub is unreachable ({cause}) and the file is not cached; run `harmonize weights pull` when online"


def _why_refused(error: errors.HfHubHTTPError) -> str:
    status = error.response.status_code
    advice = _ADVICE.get(status) or ("it is in trouble, so try again later" if status >= 500 else "")
    said = (error.server_message or "").strip().partition("\n")[0]
    return f"the Hub answered {status}" + (f" ({said})" if said else "") + (f"; {advice}" if advice else "")
