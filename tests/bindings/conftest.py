import pytest


@pytest.fixture(scope="session")
def two_layers():
    return """
    task { name: "fc" tbe { type: "MatMul" blocks: 24 duration_us: 12.5
                            input { shape: [32, 1024] } output { shape: [32, 10] } } }
    task { name: "relu" tbe { type: "Relu" core: AI_VECTOR_CORE duration_us: 3 } }"""
