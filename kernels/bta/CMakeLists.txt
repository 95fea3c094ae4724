target_sources(lamina PRIVATE impl/Lamina_BtaSteps.cpp)
