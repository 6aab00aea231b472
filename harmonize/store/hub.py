"""Checkpoint files from the Hugging Face Hub, through its client's cache, token and offline mode."""

import re
from pathlib import Path

from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils import logging

from harmonize.errors import HarmonizeError

_ADDRESS = re.compile(r"([^/@]+/[^/@]+)/?(?:@(.+))?")


def download(address: str, file_name: str) -> Path:
    """`address` is OWNER/REPO[@REVISION]."""
    match = _ADDRESS.fullmatch(address)
    if not match:
        raise HarmonizeError("bad_weights", f"hf://{address} is not of the form hf://OWNER/REPO[@REVISION]")
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # Its retries would each print a line.
    try:
        return Path(hf_hub_download(match[1], file_name, revision=match[2]))
    except errors.LocalEntryNotFoundError:
        why = "the Hub is offline or unreachable and the file is not cached; run `harmonize weights pull` when online"
    except errors.GatedRepoError:
        why = "the repository is gated; accept its terms and log in with `hf auth login`"
    except errors.RepositoryNotFoundError:
        why = "no such repository; if it is private, log in with `hf auth login`"
    except errors.RevisionNotFoundError:
        why = "no such revision"
    except errors.EntryNotFoundError:
        why = "the repository has no such file, so it holds no harmonize model of this kind"
    # The rest share no base class: ValueError for a bad name, OSError, and whatever its HTTP library raises.
    except Exception as error:
        why = str(error).strip().partition("\n")[0] or type(error).__name__
    finally:
        logging.set_verbosity(verbosity)
    raise HarmonizeError("bad_weights", f"cannot get {file_name} from hf://{address}: {why}")
