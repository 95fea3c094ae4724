target_sources(lamina PRIVATE
  impl/Lamina_Builders.cpp
  impl/Lamina_Origin.cpp
  impl/Lamina_ValueKernels.cpp
  sell/impl/Lamina_SellTuning.cpp)
lamina_add_host_part(lamina_host_formats
  csr/impl/Lamina_HostTranspose.cpp impl/Lamina_HostShares.cpp packed/impl/Lamina_PackedExpansion.cpp)

add_subdirectory(io)
