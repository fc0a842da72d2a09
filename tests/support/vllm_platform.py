"""The plugin that puts `vllm_worker` in the official vLLM server. Only that server imports this."""

from vllm.platforms.interface import Platform, PlatformEnum


def activate():
    return f"{__name__}.ScriptedPlatform"


class ScriptedPlatform(Platform):
    _enum = PlatformEnum.OOT
    device_name = device_type = "cpu"
    dist_backend = "gloo"

    @classmethod
    def get_device_name(cls, device_id=0):
        return "scripted"

    @classmethod
    def is_pin_memory_available(cls):
        return False

    @classmethod
    def update_block_size_for_backend(cls, config):
        pass

    @classmethod
    def check_and_update_config(cls, config):
        config.parallel_config.worker_cls = "tests.support.vllm_worker.Worker"
